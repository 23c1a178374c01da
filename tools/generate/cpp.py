"""The C++ functions and methods, and the list of distributions."""

from collections.abc import Iterator

from .signatures import Parameter, Signature, snake, wrapped


def literal(p: Parameter) -> str:
    if p.kind == "dtype":
        return "DType::" + p.default.title()
    return str(p.default).lower()


def comment(text: str, indent: str = "") -> str:
    return wrapped(text.replace("`", ""), indent + "/// ")


def parameter_list(s: Signature, stream: bool = False, default: bool = False) -> str:
    return ", ".join(
        [
            *(f"{p.spelling.argument} {p.name}" for p in s.arguments),
            *(["const Stream& stream"] if stream else []),
            f"const {s.options_type}& options{' = {}' if default else ''}",
        ]
    )


def argument_list(s: Signature, stream: str = "", suffix: str = "") -> str:
    names = [p.name + suffix for p in s.arguments]
    return ", ".join([*names, *([stream] if stream else []), "options"])


def declarations(signatures: list[Signature]) -> Iterator[str]:
    for s in signatures:
        yield f"\nstruct {s.options_type} {{"
        for p in s.options:
            if p.kind not in ("dtype", "execution"):
                yield comment(p.doc, "  ")
            value = "{}" if p.default is None else f" = {literal(p)}"
            yield f"  {p.spelling.member} {p.name}{value};"
        yield "};\n"
        yield comment(s.doc)
        for p in s.arguments:
            yield wrapped(f"{p.name}: {p.doc.replace('`', '')}", "///   ", "///     ")
        yield f"SAMEBITS_API {s.result_type} {s.name}({parameter_list(s, True, True)});"
    yield ""


def methods(signatures: list[Signature]) -> Iterator[str]:
    for s in signatures:
        yield f"  {s.result_type} {s.name}({parameter_list(s, default=True)});"


def bodies(signatures: list[Signature]) -> Iterator[str]:
    for s in signatures:
        yield f"{s.result_type} draw_{s.name}(Draws& draws, {parameter_list(s)});"
    yield ""
    for name in dict.fromkeys(s.infer for s in signatures if s.infer):
        yield f"OutputShapes {name}(const Arguments& arguments);"


def _fill_body(s: Signature) -> str:
    values = "".join(f", {'options.' * p.is_option}{p.name}" for p in s.of_distribution)
    distribution = f"{s.distribution}::of(draws.release(), options.dtype{values})"
    return f"""
Tensor detail::draw_{s.name}(Draws& draws, {parameter_list(s)}) {{
  return fill(draws, {distribution}, shape, options);
}}"""


def functions(signatures: list[Signature]) -> Iterator[str]:
    for s in signatures:
        if s.distribution and "body" not in s.by_hand:
            yield _fill_body(s)
        for owner, source in (("", "stream"), ("Generator::", "*this")):
            yield f"""
{s.result_type} {owner}{s.name}({parameter_list(s, stream=not owner)}) {{
  return guarded("{s.name}", [&] {{
    Draws draws({source});
    return draw_{s.name}(draws, {argument_list(s)});
  }});
}}"""
    yield ""


def cpu_bodies(signatures: list[Signature]) -> Iterator[str]:
    for s in signatures:
        yield f"{s.result_type} draw_{s.name}(Turn& turn, {parameter_list(s)});"


def cpu_functions(signatures: list[Signature]) -> Iterator[str]:
    for s in signatures:
        yield f"""
{s.result_type} Generator::{s.name}({parameter_list(s)}) {{
  return guarded("{s.name}", [&] {{
    Turn turn(*this);
    return draw_{s.name}(turn, {argument_list(s)});
  }});
}}"""
    yield ""


def distribution_includes(signatures: list[Signature]) -> Iterator[str]:
    for name in sorted(snake(s.distribution) for s in signatures if s.distribution):
        yield f'#include "streams/torch_cuda/distributions/{name}.hpp"'


def distributions(signatures: list[Signature]) -> Iterator[str]:
    names = ", ".join(s.distribution for s in signatures if s.distribution)
    yield f"using AnyDistribution = std::variant<{names}>;"
