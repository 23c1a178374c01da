"""A family's rows in the registry: each operator's schema, and its call by name."""

import json
from collections import Counter
from collections.abc import Iterator

from .descriptors import Family, Function, Parameter
from .text import includes

# C++ wants the members of ops::Port and of ops::AttributeSpec in the order of their declaration.
_PORT = """name type doc arity form fallback literal operand rounds unsigned_bits takes_out promotes
    in_key non_negative shape_suffices"""
_ATTRIBUTE = "name type doc required default_value dtypes in_key default_needs_full_name"


def _text(doc: str) -> str:
    return json.dumps(doc.replace("`", ""))


def _row(p: Parameter, order: str, members: dict[str, str]) -> str:
    members = {
        "name": f'"{p.name}"',
        "type": f'"{p.type}"',
        "doc": _text(p.schema_doc or p.doc),
    } | members
    names = sorted((name for name in members if members[name]), key=order.split().index)
    return "{" + ", ".join(f".{name} = {members[name]}" for name in names) + "}"


def _input(p: Parameter) -> str:
    cpp_type = "double" if isinstance(p.default, float) else "int64_t"
    fallback = "" if p.default is None else f"Tensor::scalar<{cpp_type}>({p.default})"
    return _row(p, _PORT, {"fallback": fallback} | (p.input or {}))


def _attribute(p: Parameter) -> str:
    default = "" if p.default is None else p.cpp_default
    members = {"required": "true" * (not p.is_option), "default_value": default}
    return _row(p, _ATTRIBUTE, members | (p.attribute or {}))


def _members(f: Function) -> dict[str, list[tuple[Parameter, str]]]:
    """The inputs, the attributes and the outputs, each with its row."""
    parameters = [each for p in f.parameters for each in [p, *p.by_name_also]]
    declared = [p for p in parameters if p.input is not None]
    leading = [
        p for name in f.leading_inputs or [declared[0].name] for p in declared if p.name == name
    ]
    inputs = [
        *leading,
        *(p for p in f.key if p.input is not None),
        *(p for p in declared if p not in leading),
    ]
    return {
        "inputs": [(p, _input(p)) for p in inputs],
        "attributes": [(p, _attribute(p)) for p in [*parameters, *f.key] if p.attribute],
        "outputs": [
            (p, _row(p, _PORT, p.output)) for p in [*f.outputs, *f.key] if p.output is not None
        ],
    }


def _run(family: Family, f: Function) -> str:
    options = ", ".join(f".{p.name} = {p.by_name}" for p in f.options)
    values = ["lease"] * bool(family.stream) + [p.by_name for p in f.arguments] + [f"{{{options}}}"]
    body = f"return tensors_of(draw_{f.name}({', '.join(values)}));"
    if family.stream:
        body = f"return run_with_key(a, [&](GeneratorLease& lease) {{\n         {body} }});"
    return f"[](const Arguments& a) {{ {body} }}"


def operators(family: Family) -> Iterator[str]:
    headers = ["generated/bodies.hpp", "generated/distributions.hpp", "fronts/by_name.hpp"]
    if not any(f.distribution for f in family.functions):
        del headers[1]
    yield includes(
        f"families/{family.name}/{h}" for h in headers if "generated" in h or family.has(h)
    )
    yield f"namespace samebits::detail::{family.name} {{\n"
    yield "std::vector<Operator> operators() {\n  using namespace ops;"

    # A row that several operators have is written once, under a name.
    members = [_members(f) for f in family.functions]
    uses = Counter(
        (section, p.name, row) for m in members for section in m for p, row in m[section]
    )
    names: dict[str, str] = {}
    for (section, name, row), count in uses.most_common():
        if count > 1 and f"{name}_{section[:-1]}" not in names.values():
            names[row] = f"{name}_{section[:-1]}"
            cpp_type = "AttributeSpec" if section == "attributes" else "Port"
            yield f"  const {cpp_type} {names[row]}{row};"

    yield "  // clang-format off\n  return {"
    for f, sections in zip(family.functions, members, strict=True):
        ports = [p for section in ("inputs", "outputs") for p, _ in sections[section]]
        types = {p.type: p.dtypes for p in ports if p.dtypes}
        short_name = (family.prefix + f.name).replace("_", "-")
        yield f'      {{{{.name = "{f.schema}", .short_name = "{short_name}",'
        yield f"        .doc = {_text(f.summary)},"
        yield "        .types = {" + ", ".join(f'{{"{t}", {d}}}' for t, d in types.items()) + "},"
        for section, rows in sections.items():
            separator = (
                ",\n" + " " * (len(section) + 13) if any(r not in names for _, r in rows) else ", "
            )
            listed = separator.join(names.get(row, row) for _, row in rows)
            yield f"        .{section} = {{{listed}}},"
        mode = next((p.region_mode for p in f.parameters if p.region_mode), "None")
        if family.serial and mode == "Slice":
            mode = "ByOperator"
        yield f'        .region_mode = RegionMode::{mode}, .stream = "{family.stream}"}},'
        yield f"       {f'infer_with_key<{f.infer}>' if family.stream else f.infer},"
        yield f"       {_run(family, f)}}},"
    yield f"  }};\n  // clang-format on\n}}\n\n}}  // namespace samebits::detail::{family.name}"
