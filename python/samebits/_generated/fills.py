# `make generate` wrote this file. Edit its source, and not the file.

"""The fills that PyTorch's tensors have in the very same form."""

from typing import NamedTuple


class PlainFill(NamedTuple):
    schema: str
    #: The method of Tensor, and its name for each of our parameters.
    method: str
    parameters: dict[str, str]
    #: Parameters that are worth comparing with a GPU.
    examples: list[dict[str, float]]


PLAIN_FILLS: dict[str, PlainFill] = {
    "exponential": PlainFill(
        "StatelessExponential", "exponential_", {"rate": "lambd"}, [{"rate": 1.0}, {"rate": 0.3}]
    ),
    "log_normal": PlainFill(
        "StatelessLogNormal",
        "log_normal_",
        {"mean": "mean", "std": "std"},
        [{"mean": 1.0, "std": 2.0}, {"mean": -1.0, "std": 40.0}],
    ),
    "cauchy": PlainFill(
        "StatelessCauchy",
        "cauchy_",
        {"median": "median", "sigma": "sigma"},
        [{"median": 0.0, "sigma": 1.0}, {"median": 0.5, "sigma": 1.7}],
    ),
    "geometric": PlainFill(
        "StatelessGeometric", "geometric_", {"p": "p"}, [{"p": 0.2}, {"p": 0.9}]
    ),
}
