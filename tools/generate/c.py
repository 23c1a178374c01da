"""The C functions."""

from collections.abc import Iterator

from .cpp import argument_list
from .signatures import WIDTH, Signature, wrapped


def _regular(signatures: list[Signature]) -> list[Signature]:
    return [s for s in signatures if "c" not in s.by_hand]


def _head(s: Signature) -> str:
    parameters = [
        "const samebits_draw* draw",
        *(f"{p.spelling.c} {p.name}" for p in s.parameters if p.spelling.c),
        "const samebits_tensor* out",
        *(["const samebits_tensor* mask"] if s.result == "dropout" else []),
    ]
    return f"samebits_status samebits_{s.name}({', '.join(parameters)})"


def declarations(signatures: list[Signature]) -> Iterator[str]:
    for s in _regular(signatures):
        yield wrapped(s.summary.replace("`", ""), "/* ", " * ", WIDTH - 3) + " */"
        yield f"SAMEBITS_API {_head(s)};"


def functions(signatures: list[Signature]) -> Iterator[str]:
    for s in _regular(signatures):
        yield f'\n{_head(s)} {{\n  return shielded("{s.name}", [&] {{'
        yield f"    {s.options_type} options;"
        for p in s.parameters:
            if p.spelling.c:
                target = f"options.{p.name}" if p.is_option else f"const auto {p.name}_value"
                value = p.spelling.from_c.format(p.name, first=s.parameters[0].name)
                yield f"    {target} = {value};"
        if s.distribution:
            yield "    const Shape shape_value = prepare_fill(draw, out, options);"
        elif s.result == "dropout":
            yield "    prepare_dropout(draw, x_value, out, mask, options);"
        else:
            yield "    prepare_output(draw, out, options);"
        method = f"{s.name}({argument_list(s, suffix='_value')})"
        function = f"{s.name}({argument_list(s, 'to_stream(*draw)', '_value')})"
        if s.on_cpu:
            yield f"""    if (draw->generator != nullptr)
      return with_either(draw->generator, [&](auto& either) {{ either.{method}; }});
    {function};"""
        else:
            yield f"""    draw->generator != nullptr
        ? held<Generator>(draw->generator).{method} : {function};"""
        yield "  });\n}"
    yield ""
