"""PyTorch's compilers. Compiled code cannot see a mark, so everything runs eagerly."""

import functools
from typing import Any

import torch

from ..torch import _private
from ..torch._callers import calls_from
from ._policy import Policy
from ._wrapping import wrapped


def _compile(policy: Policy, own: Any, /, *args: Any, **kwargs: Any) -> Any:
    draws_alike = kwargs.get("disable") or kwargs.get("backend") in ("eager", "aot_eager")
    if not (draws_alike or calls_from(_private.HIGHER_ORDER, "torch.nn.attention")):
        policy.warn_once(
            "compile",
            "torch.compile runs eagerly here. Compiled code has a stream of its own, so a "
            "compiled original drew other numbers",
        )
    return own(*args, **kwargs)


def _trace(policy: Policy, own: Any, /, *args: Any, **kwargs: Any) -> Any:
    policy.warn_once(
        "trace",
        "torch.jit.trace does not run its example here. If that draws, later offsets no longer "
        "match the GPU's",
    )
    return own(*args, **kwargs)


def _export(own: Any, /, *args: Any, **kwargs: Any) -> Any:
    raise NotImplementedError("samebits.run cannot run torch.export; export under plain python")


def install(policy: Policy) -> None:
    _private.JVP_RULES.get()  # Forward gradients need these, and importing them needs TorchScript.
    _private.disable_script()
    torch.compile = wrapped(torch.compile, functools.partial(_compile, policy))
    torch.export.export = wrapped(torch.export.export, _export)
    stance = torch.compiler.set_stance
    torch.compiler.set_stance = wrapped(stance, lambda own, *args, **kwargs: own("force_eager"))
    for name in {"trace", "trace_module"} & vars(torch.jit).keys():
        trace = wrapped(getattr(torch.jit, name), functools.partial(_trace, policy))
        setattr(torch.jit, name, trace)
