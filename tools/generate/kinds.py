"""The kinds of parameter, and how each front spells one. In the templates, {0} is the name."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Kind:
    #: The C++ type as an argument, and as a member of the options.
    argument: str = ""
    member: str = ""
    #: Python's annotation, and what reads the value in the binding.
    python: str = ""
    binding: str = ""
    #: The C type, and the C++ value made from it. Without a type, `out` or the draw implies it.
    c: str = ""
    from_c: str = "{0}"
    #: What reads it in a call by name.
    by_name: str = ""
    #: As an input: the members of its Port, and the dtypes of its type variable.
    port: str = ""
    dtypes: str = ""
    #: As an attribute: its AttributeType.
    attribute: str = ""
    #: Whether it is an option that Python takes only by keyword.
    keyword: bool = False


_ARGUMENT = 'arrays.argument("{0}", {0})'
_SCALAR = ".form = ops::Form::OneElement, {fallback}.literal = DType::"


def _sizes(python: str, **more: str) -> Kind:
    return Kind(
        member="std::optional<Shape>",
        python=python,
        binding=_ARGUMENT + ".optional_shape()",
        by_name='arguments.optional_sizes("{0}")',
        attribute="Ints",
        keyword=True,
        **more,
    )


KINDS = {
    "shape": Kind(
        argument="const Shape&",
        python="Shape",
        binding=_ARGUMENT + ".shape()",
        by_name='*arguments.sizes("{0}")',
        port=".form = ops::Form::Vector, .literal = DType::Int64",
    ),
    "tensor": Kind(
        argument="const Tensor&",
        python="ArrayLike",
        binding=f"arrays.input({_ARGUMENT}, {{0}}_port)",
        c="const samebits_tensor*",
        from_c='to_tensor({0}, "{0}")',
        by_name='arguments.tensor("{0}")',
        port=".literal = DType::Float32",
        dtypes="list_of(kFloats)",
    ),
    "real": Kind(
        argument="double",
        member="double",
        python="float",
        binding=_ARGUMENT + ".number()",
        c="double",
        by_name='arguments.number("{0}")',
        port=_SCALAR + "Float64",
        dtypes="{DType::Float64, DType::Int64}",
    ),
    # A number, or a tensor that broadcasts.
    "operand": Kind(
        argument="const Operand&",
        member="Operand",
        python="float | ArrayLike",
        binding=f"arrays.operand({_ARGUMENT}, {{0}}_port, options.dtype)",
        c="double",
        by_name='arguments.tensor("{0}")',
        port="{fallback}.literal = DType::Float32, .operand = true",
        dtypes="list_of(kFloats)",
    ),
    # An integer that the typed functions let one leave out.
    "bound": Kind(
        argument="std::optional<int64_t>",
        python="int | None",
        binding=_ARGUMENT + ".optional_integer()",
        c="int64_t",
        by_name='arguments.integer("{0}")',
        port=_SCALAR + "Int64",
        dtypes="{DType::Int64}",
    ),
    "count": Kind(
        argument="int64_t",
        member="int64_t",
        python="int",
        binding=_ARGUMENT + ".integer()",
        c="int64_t",
        by_name='arguments.integer("{0}")',
        port=_SCALAR + "Int64",
    ),
    "flag": Kind(
        member="bool",
        python="bool",
        binding=_ARGUMENT + ".flag()",
        c="int",
        from_c="{0} != 0",
        by_name='arguments.get<bool>("{0}")',
        attribute="Bool",
    ),
    # One of a few words. It is required, and Python takes it by keyword.
    "choice": Kind(
        argument="std::string_view",
        python="str",
        binding=_ARGUMENT + ".text()",
        by_name='arguments.get<std::string>("{0}")',
        attribute="String",
        keyword=True,
    ),
    # An integer that is 0 unless it is given. Python tells the two apart.
    "setting": Kind(
        member="int64_t",
        python="int | None",
        binding=_ARGUMENT + ".optional_integer().value_or(0)",
        keyword=True,
    ),
    "sizes": _sizes("Shape | None"),
    "order": _sizes(
        "Sequence[int] | None", c="const int64_t*", from_c="to_dim_order({0}, {first}_value)"
    ),
    "noise_shape": Kind(
        member="std::optional<Shape>",
        python="NoiseShape | None",
        binding=_ARGUMENT + ".noise_shape(true)",
        keyword=True,
    ),
    "dtype": Kind(
        member="DType",
        python="DTypeLike",
        binding=f"arrays.dtype({_ARGUMENT})",
        by_name='arguments.get<DType>("{0}")',
        attribute="DType",
        keyword=True,
    ),
    "region": Kind(
        member="Region",
        python="Region | None",
        by_name="arguments.options().region",
        keyword=True,
    ),
    "out": Kind(
        member="Tensor",
        python="Array | None",
        binding=f"arrays.output({_ARGUMENT})",
        by_name="arguments.out()",
        keyword=True,
    ),
    "execution": Kind(member="Execution", by_name="arguments.options().execution", keyword=True),
}
