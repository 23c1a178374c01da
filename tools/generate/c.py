"""The C functions. Families that share a function's C name share the C function."""

from collections.abc import Iterator

from .descriptors import Family, Function
from .text import WIDTH, includes, wrapped


def _grouped(families: list[Family]) -> dict[str, list[tuple[Family, Function]]]:
    groups: dict[str, list[tuple[Family, Function]]] = {}
    for family in families:
        for f in family.functions:
            name = f.c_name or ("" if f.is_shared else family.prefix) + f.name
            groups.setdefault(name, []).append((family, f))
    return groups


def _head(name: str, family: Family, f: Function) -> str:
    parameters = ["const samebits_draw* draw"] * bool(family.stream)
    parameters += [p.c for p in f.parameters if p.c]
    return f"samebits_status samebits_{name}({', '.join(parameters)})"


def declarations(families: list[Family]) -> Iterator[str]:
    yield "#pragma once\n\n/* Include samebits/samebits.h, which has the types for these. */\n"
    for name, ((family, f), *_) in _grouped(families).items():
        doc = f"{f.summary} {f.c_doc}".replace("`", "").strip()
        yield wrapped(doc, "/* ", " * ", WIDTH - 3) + " */"
        yield f"SAMEBITS_API {_head(name, family, f)};"


def functions(families: list[Family]) -> Iterator[str]:
    helpers = [
        f"families/{family.name}/fronts/c.hpp" for family in families if family.has("fronts/c.hpp")
    ]
    yield includes(["c_api/generators.hpp", "samebits/generated/families.hpp", *helpers])
    yield "using namespace samebits::detail::c;"
    for name, group in _grouped(families).items():
        family, f = group[0]
        yield f'\n{_head(name, family, f)} {{\n  return shielded("{family.label(f)}", [&] {{'
        yield f"    {'samebits' if f.is_shared else family.scope}::{f.options_type} options;"
        values = ""
        for p in f.parameters:
            # An argument that needs no conversion is passed on under its own name.
            is_plain = bool(p.c) and p.from_c == p.name and not p.is_option
            if p.c_statement:
                yield p.c_statement
            elif p.c and p.from_c and not is_plain:
                yield f"{p.cpp_target} = {p.from_c};"
            values += "" if p.is_option else f"{p.name}, " if is_plain else f"{p.name}_value, "
        key = "to_stream(*draw), " * bool(family.key_type)
        function = f"{family.scope}::{f.name}({values}{key}options)"
        if family.key_type:
            yield f"if (draw->generator == nullptr) return static_cast<void>({function});"
        if family.stream:
            types = ", ".join(f"{other.scope}::Generator" for other, _ in group)
            method = f"[&](auto& g) {{ g.{f.name}({values}options); }}"
            yield f"with_generator<{types}>(draw->generator, {method});"
        else:
            yield f"{function};"
        yield "  });\n}"
