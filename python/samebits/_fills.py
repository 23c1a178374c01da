"""The fills that PyTorch's tensors have in the very same form, for `torch` and `verify`."""

from typing import NamedTuple


class PlainFill(NamedTuple):
    schema: str
    #: The method of Tensor, and its name for each of our parameters.
    method: str
    parameters: dict[str, str]
    #: Parameters that are worth comparing with a GPU.
    examples: list[dict[str, float]]


# <generated plain fills>
PLAIN_FILLS: dict[str, PlainFill] = {
    "exponential": PlainFill(
        "StatelessExponential", "exponential_", {"rate": "lambd"}, [{"rate": 1.0}, {"rate": 0.3}]
    ),
}
# </generated>
