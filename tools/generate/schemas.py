"""The registry's schemas, and the calls by name."""

import json
from collections.abc import Iterator

from .cpp import literal
from .signatures import Parameter, Signature, camel


def _text(doc: str) -> str:
    return json.dumps(doc.replace("`", ""))


def _variable(p: Parameter) -> str:
    if not p.spelling.dtypes:
        return "Index"
    return "T" if p.kind == "tensor" else camel(p.name)


def _input(p: Parameter, shape_suffices: bool = False) -> str:
    value = p.fallback if p.default is None else p.default
    kind = "double" if isinstance(value, float) else "int64_t"
    fallback = "" if value is None else f".fallback = Tensor::scalar<{kind}>({value}), "
    rest = p.spelling.port.format(fallback=fallback) + ", .shape_suffices = true" * shape_suffices
    return f'{{.name = "{p.name}", .type = "{_variable(p)}", .doc = {_text(p.doc)}, {rest}}}'


def _attribute(s: Signature, p: Parameter) -> str:
    doc = "The dtype of the result." if p.kind == "dtype" else p.doc
    members = f'.name = "{p.name}", .type = ops::AttributeType::{p.spelling.attribute}'
    members += f", .doc = {_text(doc)}" + ", .required = true" * (not p.is_option)
    if p.default is not None:
        members += f", .default_value = {literal(p)}"
    if p.kind == "dtype":
        members += f", .dtypes = list_of({s.dtypes})"
    return f"{{{members}}}"


def _outputs(s: Signature) -> list[str]:
    if s.result == "dropout":
        y = '{.name = "y", .type = "T", .doc = "The result, of x\'s shape."}'
    else:
        kind = "dtype" if s.dtype else s.result_dtype or "T"
        y = f'{{.name = "y", .type = "{kind}", .doc = "The random tensor."}}'
    doc = "One bit a draw, least significant first, padded to 16 bytes. 1 is kept."
    mask = f'{{.name = "mask", .type = "Mask", .doc = "{doc}", .takes_out = false}}'
    return {"tensor": [y], "dropout": [y, mask], "mask": [mask]}[s.result]


def _schema(s: Signature) -> str:
    first, *ports = [p for p in s.parameters if p.spelling.port]
    types = ['{"Index", {DType::Int64}}']
    types += [
        f'{{"{_variable(p)}", {p.spelling.dtypes}}}' for p in (first, *ports) if p.spelling.dtypes
    ]
    if s.result != "tensor":
        types.append('{"Mask", {DType::UInt8}}')
    inputs = [
        _input(first, s.result == "dropout"),
        "seed_input()",
        "offset_input()",
        *map(_input, ports),
    ]
    attributes = [_attribute(s, p) for p in s.parameters if p.spelling.attribute]
    regions = ""
    if s.of_kind("region"):
        regions = ".has_regions = true, " if s.distribution else ".has_parts = true, "
    return f"""  ops::Schema schema{{
      .name = "{s.schema}",
      .short_name = "{s.name.replace("_", "-")}",
      .doc = {_text(s.summary)},
      .types = {{{", ".join(types)}}},
      .inputs = {{{", ".join(inputs)}}},
      .attributes = {{{", ".join(attributes)}}},
      .outputs = {{{", ".join(_outputs(s))}}},
      {regions}.has_stream = true}};
  for (const auto& spec : stream_attributes({str(s.assumes_gpu).lower()}))
    schema.attributes.push_back(spec);"""


def _operator(s: Signature) -> str:
    operands = ", ".join(f'"{p.name}"' for p in s.of_kind("operand"))
    infer = f"{s.infer}(arguments)" if s.infer else f"infer_fill(arguments, {{{operands}}})"
    options = ", ".join(f".{p.name} = {p.spelling.by_name.format(p.name)}" for p in s.options)
    values = "".join(p.spelling.by_name.format(p.name) + ", " for p in s.arguments)
    names = "[y, mask]" if s.result == "dropout" else "y"
    return f"""
Operator {s.name}_operator() {{
{_schema(s)}
  const auto infer = [](const Arguments& arguments) {{ return {infer}; }};
  const auto run = [](const Arguments& arguments) {{
    const {s.options_type} options{{{options}}};
    const auto {names} = with_draws(arguments, [&](Draws& draws) {{
      return draw_{s.name}(draws, {values}options);
    }});
    return std::vector{{{names.strip("[]")}}};
  }};
  return {{schema, infer, run}};
}}"""


def schemas(signatures: list[Signature]) -> Iterator[str]:
    yield "namespace {"
    yield from (_operator(s) for s in signatures if "schema" not in s.by_hand)
    yield "\n}  // namespace\n"
    names = ", ".join(f"{s.name}_operator()" for s in signatures)
    yield f"std::vector<Operator> torch_cuda_operators() {{\n  return {{{names}}};\n}}"
