"""The bindings, and the Python functions and methods."""

import itertools
from collections.abc import Iterator

from .descriptors import Family, Function, Parameter
from .text import includes, wrapped


def _in_python(parameters: list[Parameter]) -> list[Parameter]:
    return [p for p in parameters if p.python]


def _binding(family: Family, f: Function) -> Iterator[str]:
    handles = ["source"] * bool(family.stream) + [p.name for p in _in_python(f.parameters)]
    arrays = [p for p in f.parameters if f"{p.name}_port" in p.from_python]
    yield f"\nnb::object py_{f.name}({', '.join(f'handle {name}' for name in handles)}) {{"
    for p in arrays:
        yield f'  static const ops::Port& {p.name}_port = port("{f.schema}", "{p.name}");'
    yield f'  Arrays arrays("{family.label(f)}");\n  {f.options_type} options;'
    # The dtype and `out` come first, since they decide what a list becomes and where it goes.
    for p in sorted(f.parameters, key=lambda p: not p.read_first):
        for first, later in itertools.pairwise(arrays if p in arrays[:1] else []):
            argument = f'arrays.argument("{later.name}", {later.name})'
            yield f"  arrays.look_ahead({first.name}, {argument});"
        yield f"  {p.cpp_target} = {p.from_python};"
    body = f"detail::{family.name}::draw_{f.name}"
    values = [f"{p.name}_value" for p in f.arguments]
    if family.stream:
        call = f"draw_from({', '.join(['arrays', 'source', body, 'options', *values])})"
    else:
        function = f"{family.scope}::{f.name}({', '.join([*values, 'options'])})"
        call = f"without_gil([&] {{ return {function}; }})"
    out = ", out" * ("out" in handles)
    if len(f.outputs) == 1:
        yield f"  return arrays.result({call}{out});\n}}"
    else:
        yield f"  return arrays.results(detail::tensors_of({call}){out});\n}}"


def bindings(family: Family) -> Iterator[str]:
    headers = ["generated/bodies.hpp"] + ["fronts/python.hpp"] * family.has("fronts/python.hpp")
    yield includes(["bindings/module.hpp", *(f"families/{family.name}/{h}" for h in headers)])
    yield f"namespace samebits::python::{family.name} {{\nnamespace {{"
    if family.namespace and not family.stream:
        yield f"\nusing namespace {family.scope};"
    for f in family.functions:
        yield from _binding(family, f)
    yield "\n}  // namespace\n\nvoid bind(nb::module_& module) {"
    yield from (
        f'  define(module, "{family.prefix}{f.name}", py_{f.name});' for f in family.functions
    )
    yield f"}}\n\n}}  // namespace samebits::python::{family.name}"


def all_bindings(families: list[Family]) -> Iterator[str]:
    by_hand = [
        f"bind_{family.name}_by_hand" for family in families if family.has("fronts/python.cpp")
    ]
    generated = [family.name for family in families if family.functions]
    yield includes(["bindings/module.hpp"]) + "\nnamespace samebits::python {\n"
    yield from (f"void {name}(nb::module_& module);" for name in by_hand)
    yield from (f"namespace {name} {{\nvoid bind(nb::module_& module);\n}}" for name in generated)
    yield "\nvoid bind_families(nb::module_& module) {"
    yield from (f"  {name}(module);" for name in by_hand + [f"{name}::bind" for name in generated])
    yield "}\n\n}  // namespace samebits::python"


def _annotated(p: Parameter) -> str:
    default = None if p.python.endswith("| None") else p.default
    return f"{p.name}: {p.python}" + f" = {default!r}" * p.is_option


def _ordered(f: Function, key: list[Parameter]) -> tuple[list[Parameter], list[Parameter]]:
    """The positional parameters, and the keywords. The key's follow those that are required."""
    keywords = [p for p in _in_python(f.parameters) if p.keyword]
    required = [p for p in keywords if not p.is_option]
    positional = [p for p in _in_python(f.parameters) if not p.keyword]
    return positional, [*required, *key, *(p for p in keywords if p.is_option)]


def _head(f: Function, first: list[str], key: list[Parameter]) -> str:
    positional, keywords = ([_annotated(p) for p in part] for part in _ordered(f, key))
    result = "Array" if len(f.outputs) == 1 else f"tuple[{', '.join(['Array'] * len(f.outputs))}]"
    parameters = [*first, *positional, *["*"] * bool(keywords), *keywords]
    return f"def {f.name}({', '.join(parameters)}) -> {result}:"


def _call(family: Family, f: Function, source: list[str]) -> str:
    names = source + [p.name for p in _in_python(f.parameters)]
    return f"return _core.{family.prefix}{f.name}({', '.join(names)})"


def _function(family: Family, f: Function) -> Iterator[str]:
    key = _in_python(f.key)
    names = ", ".join(p.name for p in f.outputs)
    yield f"\n\n{_head(f, [], key)}"
    yield wrapped(f.doc + f"\n\nIt returns ({names})." * (len(f.outputs) > 1), '    """', "    ")
    yield "\n    Args:"
    for p in itertools.chain(*_ordered(f, key)):
        yield wrapped(f"{p.name}: {p.python_doc or p.doc}", " " * 8, " " * 12)
    source = [f"({', '.join(p.name for p in key)})"] if key else []
    yield f'    """\n    {_call(family, f, source)}'


def _method(family: Family, f: Function) -> Iterator[str]:
    doc = f"See `samebits.{f.name}`." if family.has_free_functions else f.doc
    yield f"\n    {_head(f, ['self'], [])}"
    yield wrapped(doc, '        """', " " * 8, 97) + ('\n        """' if len(doc) > 86 else '"""')
    yield f"        {_call(family, f, ['self._core'])}"


def module(family: Family) -> Iterator[str]:
    free = family.functions if family.has_free_functions else []
    lines = [line for f in free for line in _function(family, f)]
    if family.stream:
        lines.append("\n\nclass Methods(GeneratorBase):")
        lines += (line for f in family.functions for line in _method(family, f))
    heads = " ".join(line for line in lines if "def " in line).replace("[", " ").replace("]", " ")
    used = set(heads.replace(",", " ").replace(":", " ").replace(")", " ").split())
    types = ["Array", "ArrayLike", "DTypeLike", "NoiseShape", "Region", "Shape"]
    yield "# mypy: warn-return-any=False\n"
    yield "from collections.abc import Sequence\n" if "Sequence" in used else ""
    yield "from .. import _core" + "\nfrom .._generator_base import GeneratorBase" * bool(
        family.stream
    )
    yield f"from .._types import {', '.join(name for name in types if name in used)}\n"
    yield f"__all__ = {sorted(f.name for f in free)}" * bool(free)
    yield from lines


def package(families: list[Family]) -> Iterator[str]:
    """What samebits itself exports: the families' modules, and the functions of those with none."""
    modules = sorted(family.module for family in families if family.module)
    yield f"from .. import {', '.join(modules)}"
    names = modules
    for family in sorted(families, key=lambda family: family.name):
        if family.functions and not family.module:
            functions = sorted(f.name for f in family.functions)
            yield f"from .{family.name}_functions import {', '.join(functions)}"
            names = names + functions
    yield f"\n__all__ = {sorted(names)}"


def plain_fills(families: list[Family]) -> Iterator[str]:
    yield '''"""The fills that PyTorch's tensors have in the very same form."""

from typing import NamedTuple


class PlainFill(NamedTuple):
    schema: str
    #: The method of Tensor, and its name for each of our parameters.
    method: str
    parameters: dict[str, str]
    #: Parameters that are worth comparing with a GPU.
    examples: list[dict[str, float]]


PLAIN_FILLS: dict[str, PlainFill] = {'''
    for f in (f for family in families for f in family.functions if f.aten):
        method, *theirs = f.aten
        names = dict(zip((p.name for p in f.of_distribution), theirs, strict=True))
        tried = [dict(zip(names, values, strict=True)) for values in f.verify]
        yield f"    {f.name!r}: PlainFill({f.schema!r}, {method!r}, {names}, {tried}),"
    yield "}"
