"""The statistics of CUDA's allocator, made from the bytes of a card's live storages.

Nothing is cached or rounded, so the reserved bytes are the allocated ones, and all are in one pool.
"""

from typing import Any

from .._places.marked import allocations
from .._places.marked.allocations import Total
from .streams import card_named

_BYTES = "allocated_bytes reserved_bytes active_bytes requested_bytes"
_COUNTS = "allocation segment active"
_UNUSED = "inactive_split inactive_split_bytes"
_EVENTS = """
    num_alloc_retries num_ooms num_oom_rejections num_sync_all_streams num_device_alloc
    num_device_free
"""


def _totals(device: Any) -> tuple[Total, Total]:
    found = allocations.of_card[card_named(device)].update()
    return found.bytes, found.count


def _by_pool(total: Total) -> dict[str, Any]:
    return {"all": {**vars(total)}, "large_pool": {**vars(total)}, "small_pool": vars(Total())}


def statistics(device: Any = None) -> dict[str, Any]:
    totals = *_totals(device), Total()
    return {
        **{
            name: _by_pool(total)
            for names, total in zip((_BYTES, _COUNTS, _UNUSED), totals, strict=True)
            for name in names.split()
        },
        **{name: vars(Total()) for name in ("oversize_allocations", "oversize_segments")},
        **dict.fromkeys(_EVENTS.split(), 0),
        "max_split_size": -1,
    }


def allocated(device: Any = None) -> int:
    return _totals(device)[0].current


def reset_peaks(device: Any = None) -> None:
    for total in _totals(device):
        total.peak = total.current


def reset_sums(device: Any = None) -> None:
    for total in _totals(device):
        total.freed = 0
