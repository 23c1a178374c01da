"""Stand-ins for the functions of `torch.cuda` and `torch.accelerator` that would ask the driver."""

import collections
import contextlib
import functools
import sys
from collections.abc import Callable, Mapping
from types import ModuleType
from typing import Any

import torch
from torch.nn.attention import bias

from ..torch import _private
from ..torch._attention_choice import Attention, accepts
from ..torch._callers import calls_from
from . import _streams
from ._machine import DefaultGenerators, Machine
from ._place import Device, as_device, here
from ._properties import Properties
from ._streams import card_named

_CUDA = torch.device("cuda")
_TOOLKIT_OF_A_CPU_BUILD = "12.8"
_COUNTS_OF_BYTES = "memory_allocated memory_reserved max_memory_allocated max_memory_reserved"
_WITHOUT_EFFECT = """
    synchronize empty_cache empty_host_cache ipc_collect set_sync_debug_mode
    set_per_process_memory_fraction reset_peak_memory_stats reset_accumulated_memory_stats
"""
_GRAPHS = "CUDAGraph graph graph_pool_handle make_graphed_callables Graph"


def _constant(value: object) -> Callable[..., Any]:
    return lambda *args, **kwargs: value


def _set_device(device: Any) -> None:
    if not (type(device) is int and device < 0):
        here.card = card_named(device)


def _exchange_device(card: int) -> int:
    before = here.card if card >= 0 else -1
    _set_device(card)
    return before


@functools.cache
def _properties_of(card: int) -> Properties:
    return Properties(Machine.current.gpu, card)


def _properties(device: Any = None) -> Properties:
    return _properties_of(card_named(device))


def _memory_info(device: Any = None) -> tuple[int, int]:
    return (_properties(device).total_memory,) * 2


def _has_bfloat16(including_emulation: bool = True) -> bool:
    return including_emulation or _properties().major >= 8


def _can_use(backend: str, params: Any, debug: bool = False) -> bool:
    # With no dropout, CausalBias has a way round the fused kernels, which the CPU lacks.
    if not params.query.is_cuda or (calls_from(bias.__name__) and not params.dropout):
        return False
    inputs = params.query, params.key, params.value, params.attn_mask
    call = Attention(*inputs, params.dropout, params.is_causal, None, params.enable_gqa)
    return accepts(backend, call, Machine.current.gpu, Machine.current.torch_version)


def _refuse_graph(*args: object, **kwargs: object) -> None:
    raise NotImplementedError(
        "samebits.run cannot capture a CUDA graph; switch the script's graphs off"
    )


class _Graph:
    """A class, since libraries name it in annotations."""

    __init__ = _refuse_graph


class _LikeDevice(type):
    def __call__(cls, *args: Any, **kwargs: Any) -> Any:
        return as_device(*args) if len(args) == 1 and not kwargs else Device(*args, **kwargs)

    def __instancecheck__(cls, value: object) -> bool:
        return isinstance(value, Device)

    def __eq__(cls, other: object) -> bool:
        return other is cls or other is Device

    def __hash__(cls) -> int:
        return hash(Device)


def _replace(package: ModuleType, stand_ins: Mapping[str, object]) -> None:
    """Those that it has, also in its modules, which have imported them by name."""
    prefix = f"{package.__name__}."
    modules = [module for name, module in sys.modules.items() if name.startswith(prefix)]
    for name in stand_ins.keys() & vars(package).keys():
        own = getattr(package, name)
        for module in (package, *modules):
            if getattr(module, "__dict__", {}).get(name) is own:
                setattr(module, name, stand_ins[name])


def install(machine: Machine) -> None:
    shared = {
        "is_available": lambda: machine.count() > 0,
        "device_count": machine.count,
        "current_stream": _streams.current_stream,
        "set_stream": _streams.set_stream,
        "memory_stats": lambda device=None: collections.defaultdict(int),
        **dict.fromkeys(_COUNTS_OF_BYTES.split(), _constant(0)),
        **dict.fromkeys(_WITHOUT_EFFECT.split(), _constant(None)),
        **dict.fromkeys(_GRAPHS.split(), _Graph),
    }
    private = {
        _private.CUDA_INIT: _constant(None),
        _private.CUDA_CALL: lambda call, **kwargs: call(),
        _private.CUDA_INITIALIZED: True,
        **dict.fromkeys(_private.CUDA_EXCHANGES, _exchange_device),
    }
    cuda = {
        **{name.slot[1]: stand_in for name, stand_in in private.items()},
        "is_initialized": _constant(True),
        "default_generators": DefaultGenerators(),
        "current_device": card_named,
        "set_device": _set_device,
        "get_device_properties": _properties,
        "get_arch_list": lambda: [f"sm_{_properties().major}{_properties().minor}"],
        "is_bf16_supported": _has_bfloat16,
        "is_current_stream_capturing": _constant(False),
        "can_device_access_peer": _constant(True),
        "mem_get_info": _memory_info,
        "memory_summary": _constant("samebits.run keeps no count of memory"),
        "memory_stats_as_nested_dict": lambda device=None: {},
        "memory_snapshot": lambda *args: [],
        "get_allocator_backend": _constant("native"),
        "get_per_process_memory_fraction": _constant(1.0),
        "get_sync_debug_mode": _constant(0),
        "Stream": _streams.Stream,
        "Event": _streams.Event,
        "default_stream": _streams.default_stream,
        **dict.fromkeys(("stream", "StreamContext"), lambda s: s or contextlib.nullcontext()),
    }
    accelerator = {
        "current_accelerator": _constant(_CUDA),
        **dict.fromkeys(("current_device_index", "current_device_idx"), card_named),
        **dict.fromkeys(("set_device_index", "set_device_idx"), _set_device),
        "device_index": lambda device: torch.cuda.device(-1 if device is None else device),
        "get_memory_info": _memory_info,
    }
    _replace(torch.cuda, shared | cuda)
    _replace(torch.accelerator, shared | accelerator)
    for backend in ("flash", "efficient", "cudnn"):
        for module in (torch.backends.cuda, bias):
            vars(module)[f"can_use_{backend}_attention"] = functools.partial(_can_use, backend)
    marks = ("range_push", "range_pop", "range_start", "range_end", "mark")
    _replace(torch.cuda.nvtx, dict.fromkeys(marks, _constant(0)))
    _replace(torch.cuda.profiler, dict.fromkeys(("start", "stop"), _constant(None)))
    vars(torch).update(Stream=_streams.Stream, Event=_streams.Event)
    setattr(*_private.ACCELERATOR.slot, _constant(_CUDA))
    if _private.ACCELERATOR_GENERATOR.exists:
        setattr(*_private.ACCELERATOR_GENERATOR.slot, machine.generator)
    # Otherwise an RNN would hand its weights to cuDNN.
    torch.backends.cudnn.is_acceptable = _constant(False)
    if torch.version.cuda is None:
        torch.version.cuda = _TOOLKIT_OF_A_CPU_BUILD
        # There, torch.device(0) is an error, or on a Mac its own GPU.
        vars(torch)["device"] = _LikeDevice("device", (), {"__module__": "torch"})
