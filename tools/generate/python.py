"""The bindings, and the Python functions, methods and stubs."""

import itertools
from collections.abc import Iterator

from .cpp import argument_list
from .signatures import Parameter, Signature, wrapped

_STREAM = {
    "seed: int": "From -2**63 to 2**64 - 1.",
    "offset: int = 0": "The generator's offset before the call.",
    "gpu: str | None = None": "A name from `gpus()`, what `torch.cuda.get_device_name()` prints, "
    'or a geometry such as "108x2048". It may be left out for at most 16,384 draws.',
    "torch_version: str | None = None": "The PyTorch release whose rules apply; see "
    '`torch_versions()`. The default is "2.10", but a call with PyTorch\'s tensors or dtypes is '
    "refused if the installed release draws it otherwise.",
}
# The members of LayoutArguments in the bindings, in order.
_LAYOUT = (
    "shape x weights mean std p num_samples replacement noise_shape global_shape dim_order "
    "storage_offset out"
)


def _whole(s: Signature) -> str:
    """The shape that a region is cut from, and the tensors that have the region's."""
    if s.result == "dropout":
        return "options.global_shape.value_or(x_value.shape()), {&x_value, &options.out}"
    return "shape_value" + ", {&options.out}" * bool(s.of_kind("out"))


def _reads(s: Signature) -> Iterator[str]:
    """The dtype and `out` come first, since they decide what a list becomes and where it goes."""
    arrays = s.of_kind("tensor", "operand")
    for p in sorted(s.in_python, key=lambda p: p.kind not in ("shape", "dtype", "out")):
        if p in arrays[:1]:
            for first, later in itertools.pairwise(arrays):
                argument = f'arrays.argument("{later.name}", {later.name})'
                yield f"arrays.look_ahead({first.name}, {argument});"
        if p.kind == "region":
            yield f'options.region = arrays.region(arrays.argument("region", region), {_whole(s)});'
            continue
        qualifier = "" if s.result == "dropout" and p.name == "x" else "const "
        target = f"options.{p.name}" if p.is_option else f"{qualifier}auto {p.name}_value"
        yield f"{target} = {p.spelling.binding.format(p.name, first=s.parameters[0].name)};"
    yield "options.execution = arrays.execution();"
    if s.of_kind("operand"):
        yield "// Even an operand of rank 0 says where the caller wants the result."
        yield "if (!options.out.defined()) options.execution.device = arrays.device();"


def _layout_arguments(s: Signature) -> str:
    """The call's arguments for check_layouts, which knows the functions that follow a layout."""
    values = {
        p.name: f"options.{p.name}" if p.is_option else f"{p.name}_value" for p in s.in_python
    }
    for p in s.of_kind("setting"):
        values[p.name] = f'arrays.argument("{p.name}", {p.name}).optional_integer()'
    for p in s.of_kind("count"):
        values[p.name] = f"static_cast<double>({values[p.name]})"
    return ", ".join(f".{name} = {values[name]}" for name in _LAYOUT.split() if name in values)


def _binding(s: Signature) -> Iterator[str]:
    handles = "".join(f", handle {p.name}" for p in s.in_python)
    yield f"\nnb::object py_{s.name}(handle stream_or_generator{handles}) {{"
    for p in s.of_kind("tensor", "operand"):
        yield f'  static const ops::Port& {p.name}_port = port("{s.schema}", "{p.name}");'
    yield f'  Arrays arrays("{s.name}");\n  {s.options_type} options;'
    yield from ("  " + line for line in _reads(s))
    results = "[y, mask]" if s.result == "dropout" else "y"
    yield f"""  const Source source(arrays, stream_or_generator);
  if (arrays.has_torch()) source.check_layouts({{{_layout_arguments(s)}}});
  const auto {results} = source.{"draw_on_either" if s.on_cpu else "draw"}(
      [&](const Stream& stream) {{ return {s.name}({argument_list(s, "stream", "_value")}); }},
      [&](auto& generator) {{
        return generator.{s.name}({argument_list(s, "", "_value")});
      }});"""
    y = "arrays.result(y, out)" if s.of_kind("out") else "arrays.result(y)"
    if s.result == "dropout":
        yield f"  const nb::object first = {y};"
        y = "nb::make_tuple(first, arrays.result(mask))"
    yield f"  return {y};"
    yield "}"


def bindings(signatures: list[Signature]) -> Iterator[str]:
    yield "namespace {"
    for s in signatures:
        yield from _binding(s)
    yield "\n}  // namespace\n\nvoid bind_torch_cuda(nb::module_& module) {"
    yield from (f'  define(module, "{s.name}", py_{s.name});' for s in signatures)
    yield "}"


def _annotated(p: Parameter) -> str:
    default = None if p.kind == "setting" else p.default
    return f"{p.name}: {p.spelling.python}" + f" = {default!r}" * p.is_option


def _split(s: Signature) -> tuple[list[Parameter], list[Parameter], list[Parameter]]:
    """The positional parameters, the keywords before the stream's, and those after."""
    keywords = [p for p in s.in_python if p.spelling.keyword]
    return (
        [p for p in s.in_python if not p.spelling.keyword],
        [p for p in keywords if not p.is_option],
        [p for p in keywords if p.is_option],
    )


def _returns(s: Signature) -> str:
    return "tuple[Array, Array]" if s.result == "dropout" else "Array"


def _head(s: Signature, first: list[str], stream: list[str]) -> str:
    positional, before, after = ([_annotated(p) for p in part] for part in _split(s))
    parameters = ", ".join([*first, *positional, "*", *before, *stream, *after])
    return f"def {s.name}({parameters}) -> {_returns(s)}:"


def _call(s: Signature, source: str) -> str:
    return f"return _core.{s.name}({source}, {', '.join(p.name for p in s.in_python)})"


def functions(signatures: list[Signature]) -> Iterator[str]:
    for s in signatures:
        positional, before, after = ([(p.name, p.doc) for p in part] for part in _split(s))
        stream = [(text.split(":")[0], doc) for text, doc in _STREAM.items()]
        returns = "\n\nIt returns (y, mask)." * (s.result == "dropout")
        yield f"\n\n{_head(s, [], list(_STREAM))}"
        yield wrapped(s.doc + returns, '    """', "    ") + "\n\n    Args:"
        for name, doc in [*positional, *before, *stream, *after]:
            yield wrapped(f"{name}: {doc}", " " * 8, " " * 12)
        yield '    """'
        yield "    " + _call(s, "(seed, offset, gpu, torch_version)")
    yield "\n"


def methods(signatures: list[Signature], see: str = "See `samebits.{}`.") -> Iterator[str]:
    for s in signatures:
        yield "    " + _head(s, ["self"], [])
        yield f'        """{see.format(s.name)}"""'
        yield f"        {_call(s, 'self._core')}\n"


def stubs(signatures: list[Signature]) -> Iterator[str]:
    for s in signatures:
        result = _returns(s).replace("Array", "Any")
        yield f"def {s.name}(source: _Source, /, *arguments: object) -> {result}: ..."


def imports(signatures: list[Signature]) -> Iterator[str]:
    yield f"from ._random import ({', '.join(sorted(s.name for s in signatures))},)\n"


def exports(signatures: list[Signature]) -> Iterator[str]:
    yield f"__all__ += {sorted(s.name for s in signatures)}"


def plain_fills(signatures: list[Signature]) -> Iterator[str]:
    yield "PLAIN_FILLS: dict[str, PlainFill] = {"
    for s in signatures:
        if s.aten:
            method, *theirs = s.aten
            names = dict(zip((p.name for p in s.of_distribution), theirs, strict=True))
            tried = [dict(zip(names, values, strict=True)) for values in s.verify]
            yield f"    {s.name!r}: PlainFill({s.schema!r}, {method!r}, {names}, {tried}),"
    yield "}"
