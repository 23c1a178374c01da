"""Calls whose tensors are on different devices: which CUDA rejects, and where the others end up.

The exceptions are from sweeps under tests/trace.
"""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

import torch

from ..._callers import in_backward
from ..._changes import Changes
from ..._draws.schemas import Arguments, bind, name_of
from ..._private import OpOverload
from ..._threads import watching
from . import marks
from .marks import UNDECIDED, mark_of, tensors_in

if TYPE_CHECKING:
    from ..._scope import Scope

#: These take tensors from anywhere, and their result is where the first is.
_FROM_ANYWHERE = """
    copy set resize_as is_same_size is_set_to _has_compatible_shallow_copy_type
    _has_same_storage_numel _new_zeros_with_same_feature_meta bernoulli fill slice_scatter
    select_scatter diagonal_scatter as_strided_scatter _foreach_copy
"""
#: Operators, each with an argument that may be anywhere if its rank is 0.
_SCALARS_FROM_ANYWHERE = {
    ("index_fill", "value"),
    ("index_put", "values"),
    ("_index_put_impl", "values"),
}
#: Arguments of these names may be on the CPU.
_FROM_THE_CPU = (
    "lengths",
    "batch_sizes",
    "input_lengths",
    "target_lengths",
    "scalars",
    "state_steps",
)
#: Most operators take a tensor of rank 0 from the CPU. These do not.
_WITHOUT_CPU_SCALARS = """
    addbmm addmm addr baddbmm binary_cross_entropy bucketize complex embedding equal gather gcd
    igamma igammac index_add index_copy index_reduce index_select lcm logaddexp mse_loss
    multi_margin_loss multilabel_margin_loss_forward nextafter nll_loss_forward polar put scatter
    scatter_add scatter_reduce smooth_l1_loss take
"""
_from_anywhere, _without_cpu_scalars = (
    set(_FROM_ANYWHERE.split()),
    set(_WITHOUT_CPU_SCALARS.split()),
)


def _shown(mark: int) -> str:
    return f"cuda:{mark}" if mark >= 0 else "cpu"


def _check(scope: "Scope", name: str, tensors: Sequence[Any]) -> None:
    found = [(scope.effective(mark_of(t)), t) for t in tensors if marks.is_really_on_cpu(t)]
    devices = [
        mark
        for mark, t in found
        if mark >= 0 or (mark != UNDECIDED and (t.dim() or name in _without_cpu_scalars))
    ]
    if other := [mark for mark in devices if mark != devices[0]]:
        raise RuntimeError(
            "Expected all tensors to be on the same device, but found at least two devices, "
            f"{_shown(devices[0])} and {_shown(other[0])}! (when checking the arguments of {name})"
        )


def _check_call(scope: "Scope", name: str, named: Arguments) -> None:
    def is_exempt(argument: str, tensor: Any) -> bool:
        is_index = argument == "indices" and "index" in name
        is_scalar = (name, argument) in _SCALARS_FROM_ANYWHERE and not tensor.dim()
        if (is_index and "put" in name) or is_scalar:
            return True
        return (is_index or argument in _FROM_THE_CPU) and scope.effective(mark_of(tensor)) < 0

    checked = {
        argument: [t for t in tensors_in([value]) if not is_exempt(argument, t)]
        for argument, value in named.items()
    }
    rows: Iterable[Sequence[Any]] = [tensors_in(checked.values())]
    if name.startswith(("_foreach_", "_fused_", "_amp_")):
        lists = [checked[argument] for argument, value in named.items() if isinstance(value, list)]
        rows = zip(*filter(None, lists), strict=False)
    for row in rows:
        _check(scope, name, row)


def resolve(scope: "Scope", op: OpOverload, args: Sequence[Any], kwargs: Arguments) -> int:
    """The mark of the result. It raises what CUDA would."""
    name = name_of(op).removesuffix("_")
    found = [scope.effective(mark_of(t)) for t in tensors_in((*args, *kwargs.values()))]
    decided = [mark for mark in found if mark != UNDECIDED]
    if not decided:
        return UNDECIDED
    # The gradient of a CPU scalar comes from a card, and only real autograd would move it.
    is_checked = scope.knows_devices and op.namespace == "aten" and not in_backward()
    if is_checked and name not in _from_anywhere and len(set(decided)) > 1:
        _check_call(scope, name, bind(op, args, kwargs))
    if name in _from_anywhere or "index_fill" in name or "index_put" in name:
        return decided[0]
    # A card that the program named outranks the one that a block assumes.
    return min((mark for mark in decided if mark >= 0), default=decided[0])


def _ctc_loss(scope: "Scope", original: Any, log_probs: Any, /, *args: Any, **kwargs: Any) -> Any:
    """C++ moves the targets and the lengths to the first tensor, which it takes for no move."""
    moved = (
        value.to(log_probs.device) if isinstance(value, marks.Base) else value for value in args
    )
    return original(log_probs, *moved, **kwargs)


def install_for_known_devices(changes: Changes) -> None:
    changes.wrap(torch, "ctc_loss", _ctc_loss, watching)
