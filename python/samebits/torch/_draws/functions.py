"""PyTorch's own functions whose draws, or whose result's strides, changed between releases.

They are built from other operators, so the installed release would decide what they draw. Each
stand-in takes the release to follow and the installed function, and calls that where they agree.
"""

import math
import sys
from collections.abc import Callable
from typing import Any

import torch

from ..._releases import numbers, rules
from .. import _private
from .._callers import callers
from .._release import installed, installed_rules
from . import shards
from .errors import Irreproducible

Tensor = torch.Tensor
Original = Callable[..., Any]

_INSTALLED_TRUNC_NORMAL = _private.TRUNC_NORMAL.get().__code__
#: With more of the normal than this between its bounds, trunc_normal_ proposes normal values.
_MASS_FOR_NORMAL_PROPOSALS = 0.3


def _as_installed(version: str, rule: str) -> bool:
    return rules(version)[rule] == installed_rules()[rule]


def _any(flags: Any) -> bool:
    """Whether any flag is set, on any rank."""
    found = flags.any()
    return bool(found.full_tensor() if shards.is_dtensor(found) else found)


def _fill_until_accepted(tensor: Tensor, propose: Callable[[Tensor], Tensor]) -> None:
    """`propose` fills a whole tensor, and tells which of its values it rejects."""
    rejected = propose(tensor)
    while _any(rejected):
        proposal = torch.empty_like(tensor)
        rejected_again = propose(proposal)
        tensor.copy_(torch.where(rejected, proposal, tensor))
        rejected = rejected & rejected_again


def trunc_normal(
    version: str,
    original: Original,
    tensor: Tensor,
    mean: float,
    std: float,
    a: float,
    b: float,
    generator: Any = None,
) -> Any:
    version = getattr(generator, "torch_version", version)
    if _as_installed(version, "trunc_normal_rejects") or tensor.is_meta:
        return original(tensor, mean, std, a, b, generator)
    below_a, below_b = ((1 + math.erf((x - mean) / std / math.sqrt(2))) / 2 for x in (a, b))

    def propose_normal(out: Tensor) -> Tensor:
        low, high = torch.tensor([a, b], dtype=out.dtype, device="cpu").tolist()
        out.normal_(mean, std, generator=generator)
        return (out < float(low)) | (out > float(high))

    def propose_uniform(out: Tensor) -> Tensor:
        peak = -0.5 * ((min(max(mean, a), b) - mean) / std) ** 2
        log_density = ((out.uniform_(a, b, generator=generator) - mean) / std) ** 2 * -0.5 - peak
        return torch.empty_like(out).uniform_(generator=generator).log() > log_density

    with torch.no_grad():
        if not rules(version)["trunc_normal_rejects"]:
            tensor.uniform_(2 * below_a - 1, 2 * below_b - 1, generator=generator)
            return tensor.erfinv_().mul_(std * math.sqrt(2)).add_(mean).clamp_(a, b)
        is_wide = below_b - below_a > _MASS_FOR_NORMAL_PROPOSALS
        _fill_until_accepted(tensor, propose_normal if is_wide else propose_uniform)
    return tensor


def check_caller(version: str) -> None:
    """Outside a block nothing stands in for trunc_normal_, and a generator sees only its draws."""
    if not _as_installed(version, "trunc_normal_rejects") and any(
        frame.f_code is _INSTALLED_TRUNC_NORMAL for frame in callers()
    ):
        raise NotImplementedError(
            f"samebits.torch cannot reproduce trunc_normal_: PyTorch {version} samples it in "
            f"another way than the installed {torch.__version__}. Make this call inside replay()"
        )


def check_pipeline(version: str) -> None:
    """Only some releases undo the draws of a pipeline's trial pass, and which is not known."""
    module, trial_pass = _private.PIPELINE_TRIAL_PASS
    if module not in sys.modules or numbers(version) == numbers(installed()):
        return
    if any(frame.f_code.co_name == trial_pass for frame in callers()):
        raise Irreproducible(
            f"a pipeline draws it while it infers shapes, which PyTorch {version} may do in "
            f"another way than the installed {installed()}; install {version}"
        )


def reset_convolution(version: str, original: Original, layer: Any) -> Any:
    rule = "convolution_resets_row_major"
    if _as_installed(version, rule) or layer.weight.is_contiguous():
        return original(layer)
    with torch.no_grad():
        weight = layer.weight.contiguous() if rules(version)[rule] else layer.weight
        layer.weight.copy_(torch.nn.init.kaiming_uniform_(weight, a=math.sqrt(5)))
        if layer.bias is not None:
            bound = 1 / math.sqrt(weight[0].numel())
            layer.bias.uniform_(-bound, bound)
    return None


def rms_norm(version: str, original: Original, x: Tensor, *args: Any, **kwargs: Any) -> Any:
    y = original(x, *args, **kwargs)
    if rules(version)["rms_norm_is_row_major"] or x.is_nested or x.is_contiguous():
        return y
    return torch.empty_like(x, dtype=y.dtype).copy_(y)


def von_mises(
    version: str, original: Original, distribution: Any, *args: Any, **kwargs: Any
) -> Any:
    if not rules(version)["von_mises_in_float64"] and distribution.loc.dtype != torch.float64:
        raise Irreproducible(
            f"PyTorch {version} samples it in {distribution.loc.dtype}; use float64, here and in "
            "the original program"
        )
    return original(distribution, *args, **kwargs)


def svd_lowrank(
    version: str, original: Original, matrix: Tensor, q: int | None = 6, *args: Any, **kwargs: Any
) -> Any:
    rows, columns = matrix.shape[-2:]
    was_transposed = rows >= columns > (6 if q is None else q)
    if not rules(version)["lowrank_keeps_tall_matrices"] and (
        was_transposed or matrix.is_complex()
    ):
        raise Irreproducible(
            f"PyTorch {version} projects it on another random matrix; use torch.linalg.svd, here "
            "and in the original program"
        )
    return original(matrix, q, *args, **kwargs)


#: For each function, its name in messages and its stand-in.
STAND_INS: dict[_private.Name, tuple[str, Callable[..., Any]]] = {
    _private.TRUNC_NORMAL: ("trunc_normal_", trunc_normal),
    _private.RESET_CONVOLUTION: ("reset_parameters", reset_convolution),
    _private.VON_MISES: ("VonMises", von_mises),
    _private.SVD_LOWRANK: ("svd_lowrank", svd_lowrank),
}
