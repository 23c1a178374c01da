"""Measures the CUDA back end beside PyTorch's kernels, with CUDA events."""

import statistics
import sys
from collections.abc import Callable
from functools import partial
from typing import Any

import torch
from torch.nn import functional

import samebits as sb
from samebits._releases import nearest_known

# Several times the largest L2 cache, so that no call finds its data there.
N = 2**27
ROUNDS = 21
CALLS = 10


def milliseconds(call: Callable[[], Any]) -> float:
    start, end = (torch.cuda.Event(enable_timing=True) for _ in range(2))
    start.record()
    for _ in range(CALLS):
        call()
    end.record()
    end.synchronize()
    return float(start.elapsed_time(end)) / CALLS


def report(
    name: str, ours: Callable[[], Any], peer_name: str, peer: Callable[[], Any], target: float
) -> None:
    # The sides take turns, and the first turn warms up.
    turns = [(milliseconds(ours), milliseconds(peer)) for _ in range(ROUNDS + 1)][1:]
    times = [statistics.median(side) for side in zip(*turns, strict=True)]
    ratios = sorted(theirs / mine for mine, theirs in turns)
    ratio = statistics.median(ratios)
    print(
        f"| {name} | {times[0]:.3f} | {peer_name} | {times[1]:.3f} | "
        f"{ratio:.2f} ({ratios[0]:.2f} to {ratios[-1]:.2f}) | "
        f"at least {target:g}{'' if ratio >= target else ': **missed**'} |",
        flush=True,
    )


def require_equal(name: str, ours: Callable[[], Any], theirs: Callable[[], Any]) -> None:
    torch.cuda.manual_seed(0)
    expected = theirs().clone()
    if not torch.equal(ours(), expected):
        raise SystemExit(f"{name}: the result differs from PyTorch's")


def other_operators(stream: dict[str, Any]) -> None:
    def both(name: str, ours: Callable[[], Any], peer_name: str, peer: Callable[[], Any]) -> None:
        require_equal(name, ours, peer)
        report(name, ours, f"`{peer_name}`", peer, 1)

    y = torch.empty(N, device="cuda")
    for name, given in [
        ("exponential", ()),
        ("log_normal", ()),
        ("cauchy", ()),
        ("geometric", (0.2,)),
    ]:
        ours = partial(getattr(sb, name), N, *given, **stream, out=y)
        both(name, ours, f"Tensor.{name}_", partial(getattr(y, f"{name}_"), *given))
    tens = torch.full((N // 8,), 10.0, device="cuda")
    for ours, theirs in [(sb.poisson, torch.poisson), (sb.standard_gamma, torch._standard_gamma)]:
        both(
            f"{ours.__name__}, 2^24 tens",
            partial(ours, tens, **stream),
            f"torch.{theirs.__name__}",
            partial(theirs, tens),
        )
    weights = torch.rand(32, 128_256, device="cuda")
    both(
        "multinomial, 32 rows of 128,256",
        partial(sb.multinomial, weights, **stream),
        "torch.multinomial",
        partial(torch.multinomial, weights, 1),
    )
    order = torch.empty(10**6, dtype=torch.int64, device="cuda")
    both(
        "randperm of 10^6",
        partial(sb.randperm, 10**6, **stream, out=order),
        "torch.randperm",
        partial(torch.randperm, 10**6, out=order),
    )
    # By name, an input says on which device the mask is drawn.
    inputs = {"shape": [8, 16, 1024, 1024], "p": y.new_full((1,), 0.1), "seed": 0, "offset": 0}
    flags = torch.empty(N, dtype=torch.bool, device="cuda")
    for backend in ["flash", "efficient"]:
        attributes = {
            "backend": backend,
            "gpu": stream["gpu"],
            "torch_version": stream["torch_version"],
        }
        mask = partial(sb.ops.run, "AttentionDropoutMask", inputs, attributes)
        report(
            f"the {backend} attention mask",
            mask,
            "`Tensor.bernoulli_`",
            partial(flags.bernoulli_, 0.9),
            1,
        )


def main() -> int:
    if not torch.cuda.is_available() or not sb.build_info()["cuda"]:
        print("the GPU benchmark needs a GPU, and samebits built with nvcc", file=sys.stderr)
        return 2
    card = torch.cuda.get_device_properties(0)
    stream: dict[str, Any] = {
        "seed": 0,
        "torch_version": nearest_known(torch.__version__),
        "gpu": f"{card.multi_processor_count}x{card.max_threads_per_multi_processor}",
    }
    print(f"{card.name}, PyTorch {torch.__version__}, {N:,} elements.\n")
    print(
        "| Case | Ours, ms | Peer | Peer, ms | Times as fast | Target |\n|---|--:|---|--:|--:|---|"
    )
    for dtype in ["float32", "bfloat16"]:
        x = torch.randn(N, dtype=getattr(torch, dtype), device="cuda")
        y = torch.empty_like(x)
        normal = partial(sb.normal, N, **stream, dtype=dtype, out=y)
        randn = partial(torch.randn, N, out=y)
        require_equal("normal", normal, randn)
        report(f"normal, {dtype}", normal, "`torch.randn`", randn, 1)

        def dropout(x: torch.Tensor = x) -> Any:
            return sb.dropout(x, 0.1, **stream)[0]

        theirs = partial(functional.dropout, x, 0.1)
        require_equal("dropout", dropout, theirs)
        report(f"dropout, {dtype}", dropout, "`F.dropout`", theirs, 1)
        report(f"dropout, {dtype}", dropout, "a copy", partial(y.copy_, x), 0.85)
    x = torch.randn(N, device="cuda")
    for count in [16, 255, 4096]:
        boundaries = x[:count].sort().values
        sides = partial(sb.bucketize, x, boundaries), partial(torch.bucketize, x, boundaries)
        require_equal("bucketize", *sides)
        report(f"bucketize, {count:,} boundaries", sides[0], "`torch.bucketize`", sides[1], 2)
    other_operators(stream)
    return 0


if __name__ == "__main__":
    sys.exit(main())
