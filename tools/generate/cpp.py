"""The C++ functions and methods, and the lists of families and of distributions."""

import re
from collections.abc import Iterator

from .descriptors import Family, Function
from .text import includes, snake, wrapped


def _comment(text: str, first: str = "/// ", rest: str | None = None) -> str:
    return wrapped(text.replace("`", ""), first, rest)


def _parameters(f: Function, key_type: str = "", default: str = "") -> str:
    arguments = [f"{p.argument} {p.name}" for p in f.arguments]
    key = [f"const {key_type}& {snake(key_type)}"] if key_type else []
    return ", ".join([*arguments, *key, f"const {f.options_type}& options{default}"])


def _options(f: Function) -> Iterator[str]:
    yield f"\nstruct {f.options_type} {{"
    for p in f.options:
        if p.member not in ("DType", "Execution"):
            yield _comment(p.doc, "  /// ")
        yield f"  {p.member} {p.name}{'{}' if p.default is None else ' = ' + p.cpp_default};"
    yield "};"


def public_header(family: Family) -> Iterator[str]:
    yield f"#pragma once\n\n// Include {family.header}, which has the types that this needs.\n"
    yield f"namespace {family.scope} {{"
    declared = set()
    for f in [*family.signatures, *family.functions]:
        if not f.is_shared and f.options_type not in declared:
            yield from _options(f)
        declared.add(f.options_type)
        if f in family.functions and family.has_free_functions:
            yield "\n" + _comment(f.doc)
            yield from (_comment(f"{p.name}: {p.doc}", "///   ", "///     ") for p in f.arguments)
            yield f"SAMEBITS_API {f.result} {f.name}({_parameters(f, family.key_type, ' = {}')});"
    yield f"\n}}  // namespace {family.scope}"


def methods(family: Family) -> Iterator[str]:
    for f in family.functions:
        if not family.has_free_functions:
            yield _comment(f.doc)
        yield f"{f.result} {f.name}({_parameters(f, default=' = {}')});"


def bodies(family: Family) -> Iterator[str]:
    yield "#pragma once\n\n// The body of each function, to which all its fronts lead.\n"
    if family.stream:
        yield includes([f"families/{family.name}/lease.hpp", "families/torch_common/arguments.hpp"])
    else:
        yield includes(["registry/operator.hpp", family.header])
    yield f"namespace samebits::detail::{family.name} {{\n"
    if family.namespace and not family.stream:
        yield f"using namespace {family.scope};\n"
    lease = "GeneratorLease& lease, " * bool(family.stream)
    yield from (f"{f.result} draw_{f.name}({lease}{_parameters(f)});" for f in family.functions)
    yield ""
    bodies_by_hand = "".join(path.read_text() for path in family.folder.glob("ops/*.cpp"))
    for name in dict.fromkeys(
        f.infer for f in family.functions if f"OutputShapes {f.infer}(" in bodies_by_hand
    ):
        yield f"OutputShapes {name}(const Arguments& arguments);"
    yield f"\n}}  // namespace samebits::detail::{family.name}"


def _plain_body(f: Function) -> str:
    """The body of a function that is only a distribution or a sampler."""
    if f.sampler:
        tensors = ", ".join(p.name for p in f.arguments)
        return f"sample<{f.sampler}>(lease, options, {tensors})"
    values = "".join(f", {'options.' * p.is_option}{p.name}" for p in f.of_distribution)
    distribution = f"{f.distribution}::of(lease.release(), options.dtype{values})"
    return f"fill(lease, {distribution}, shape, options)"


def functions(family: Family) -> Iterator[str]:
    folder = f"families/{family.name}"
    detail = f"detail::{family.name}"
    typed = [f for f in family.functions if f.distribution or f.sampler]
    plain = [f for f in typed if not family.has(f"ops/{f.name}.cpp")]
    shared = sorted({f"{folder}/ops/{'sample' if f.sampler else 'fill'}.hpp" for f in plain})
    yield includes([f"{folder}/generated/bodies.hpp", *shared])
    if plain:
        yield f"namespace samebits::{detail} {{"
        for f in plain:
            yield f"\nTensor draw_{f.name}(GeneratorLease& lease, {_parameters(f)}) {{"
            yield f"  return {_plain_body(f)};\n}}"
        yield f"\n}}  // namespace samebits::{detail}\n"
    yield f"namespace {family.scope} {{\n"
    yield f"using detail::with_lease;\nusing {detail}::GeneratorLease;" if family.stream else ""
    for f in family.functions:
        names = [p.name for p in f.arguments]
        if not family.stream:
            yield f"\n{f.result} {f.name}({_parameters(f)}) {{"
            body = f"{detail}::draw_{f.name}({', '.join([*names, 'options'])})"
            yield f'  return detail::guarded("{family.label(f)}", [&] {{ return {body}; }});\n}}'
            continue
        forms = [("", family.key_type)] * bool(family.key_type) + [("Generator::", "")]
        for owner, key_type in forms:
            values = [snake(key_type) or "*this", f"{detail}::draw_{f.name}", "options", *names]
            yield f"\n{f.result} {owner}{f.name}({_parameters(f, key_type)}) {{"
            arguments = ", ".join([f'"{family.label(f)}"', *values])
            yield f"  return with_lease<GeneratorLease>({arguments});\n}}"
    yield f"\n}}  // namespace {family.scope}"


def _type_names(family: Family, key: str) -> list[str]:
    """`key` is "distribution" or "sampler"."""
    return [name for f in family.functions if (name := getattr(f, key))]


def _type_files(family: Family, key: str, suffix: str) -> list[str]:
    paths = [f"distributions/{snake(name)}.{suffix}" for name in _type_names(family, key)]
    return [f"families/{family.name}/{path}" for path in paths if family.has(path)]


def type_list(family: Family, key: str) -> Iterator[str]:
    base = key.title()
    yield f"""#pragma once

#include <variant>

{includes(_type_files(family, key, "hpp"))}
namespace samebits::detail::{family.name} {{

/// The scalar, vector and CUDA kernels all visit this list, so none can leave a type out.
using Any{base} = std::variant<{", ".join(_type_names(family, key))}>;

inline const {base}& as_{key}(const Any{base}& any) {{
  return std::visit([](const {base}& base) -> const {base}& {{ return base; }}, any);
}}

}}  // namespace samebits::detail::{family.name}"""


def vector_forms(family: Family, key: str) -> Iterator[str]:
    yield "// A vector form may use those before it.\n// clang-format off"
    yield from (f'#include "{path}"' for path in _type_files(family, key, "inl"))
    yield "// clang-format on"


def all_headers(families: list[Family]) -> Iterator[str]:
    yield "#pragma once\n\n" + includes(family.header for family in families if family.header)


def _searchers(family: Family) -> list[str]:
    code = "".join(path.read_text() for path in sorted(family.folder.glob("search/*.cpp")))
    return re.findall(r"^const (?:diagnosis::)?Searcher& (\w+)\(\)", code, re.M)


def family_lists(families: list[Family]) -> Iterator[str]:
    drawing = [family for family in families if family.functions]
    searchers = [f"&{family.name}::{name}()" for family in families for name in _searchers(family)]
    yield includes(["diagnosis/searcher.hpp", "registry/listings.hpp", "tensor_ops/operators.hpp"])
    yield "namespace samebits::detail {\n"
    listings = []
    for family in families:
        lines = ["std::vector<Operator> operators();"] * (family in drawing)
        lines += [f"const diagnosis::Searcher& {name}();" for name in _searchers(family)]
        lines += [f"std::string list_{name}();" for name in family.listings]
        # What several families share is in no namespace of its own.
        scope = f"{family.name}::" * (family in drawing)
        listings += [f'{{"{n}", "{doc}", {scope}list_{n}}}' for n, doc in family.listings.items()]
        yield "\n".join(
            [f"namespace {family.name} {{", *lines, f"}}  // namespace {family.name}\n"]
            if scope
            else [*lines, ""]
        )
    lists = ", ".join(f"{name}::operators()" for name in [*(f.name for f in drawing), "tensor_ops"])
    yield f"""std::vector<Operator> all_operators() {{
  std::vector<Operator> all;
  for (const std::vector<Operator>& list : {{{lists}}})
    all.insert(all.end(), list.begin(), list.end());
  return all;
}}

std::vector<Listing> all_listings() {{ return {{{", ".join(listings)}}}; }}

std::span<const diagnosis::Searcher* const> diagnosis::searchers() {{
  static const std::array all = {{{", ".join(searchers)}}};
  return all;
}}

}}  // namespace samebits::detail"""


def cuda_kernels(families: list[Family]) -> Iterator[str]:
    having = [family for family in families if family.has("cuda/kernels.hpp")]
    paths = [f"{f.folder.as_posix().rpartition('/src/')[2]}/cuda/kernels.hpp" for f in having]
    lists = " + ".join(f"{name}::CudaKernels()" for name in ["cuda", *(f.name for f in having)])
    yield f"""#pragma once

{includes(["exec/cuda/kernels.hpp", *paths])}
namespace samebits::detail {{

/// For the tests, which run every kernel on the host.
using AllCudaKernels = decltype({lists});

}}  // namespace samebits::detail"""
