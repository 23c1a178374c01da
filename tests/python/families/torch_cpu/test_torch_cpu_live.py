"""torch_cpu.Generator against the installed PyTorch, in values and in the final state."""

import os
import platform
import struct
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from samebits._releases import nearest_known
from samebits.torch_cpu import Generator

torch = pytest.importorskip("torch")
if sys.platform != "linux":
    pytest.skip("PyTorch's numbers are known under Linux only", allow_module_level=True)

HAS_AVX = torch.backends.cpu.get_cpu_capability().startswith("AVX")
CPU = {"aarch64": "arm"}.get(platform.machine(), "x86" if HAS_AVX else "x86-baseline")
FLOATS = [torch.float16, torch.bfloat16, torch.float32, torch.float64]

floats = st.sampled_from(FLOATS)
sizes = st.sampled_from([0, 1, 2, 3, 15, 16, 17, 31, 48, 623, 624, 1000, 9001, 40_000])
reals = st.floats(-9, 9)
chances = st.floats(0, 1)


def values(n, dtype):
    return (torch.arange(n) * 0.6180339887 % 1).to(dtype)


def normal(draw, g):
    n, dtype, mean, std = draw(sizes), draw(floats), draw(reals), draw(st.floats(0, 9))
    return g.normal(n, mean, std, dtype=dtype), torch.empty(n, dtype=dtype).normal_(mean, std)


def strided_normal(draw, g):
    n, dtype, mean, std = draw(sizes) + 2, draw(floats), draw(reals), draw(st.floats(0, 9))
    theirs = torch.empty(2 * n, dtype=dtype)[::2].normal_(mean, std)
    return g.strided_normal(n, mean, std, dtype=dtype), theirs


def normal_of_tensors(draw, g):
    x = values(draw(sizes), draw(floats))
    # Just above a tie of float16, and of bfloat16, and a tie once it is a float32.
    number = draw(reals | st.sampled_from([1 + 2**-11 + 2**-40, 1 + 2**-8 + 2**-40]))
    mean, std = draw(st.sampled_from([(x, abs(number)), (number, x), (x, 1 - x)]))
    return g.normal(x.shape, mean, std, dtype=x.dtype), torch.normal(mean, std)


def uniform(draw, g):
    n, dtype, (low, high) = draw(sizes), draw(floats), sorted([draw(reals), draw(reals)])
    return g.uniform(n, low, high, dtype=dtype), torch.empty(n, dtype=dtype).uniform_(low, high)


def randint(draw, g):
    n, low = draw(sizes), draw(st.integers(-100, 0))
    dtype, bits = draw(
        st.sampled_from(
            [(torch.int8, 6), (torch.int32, 30), (torch.int64, 62), (torch.float64, 50)]
        )
    )
    high = low + 2 ** draw(st.integers(1, bits)) + draw(st.integers(-1, 1))
    return g.randint(n, low, high, dtype=dtype), torch.randint(low, high, (n,), dtype=dtype)


def random(draw, g):
    n = draw(sizes)
    dtype = draw(floats | st.sampled_from([torch.bool, torch.uint8, torch.int32, torch.int64]))
    return g.randint(n, None, None, dtype=dtype), torch.empty(n, dtype=dtype).random_()


def bernoulli(draw, g):
    n, dtype = draw(sizes), draw(floats | st.sampled_from([torch.bool, torch.int64]))
    p = values(n, draw(floats)) if draw(st.booleans()) else draw(chances)
    return g.bernoulli(n, p, dtype=dtype), torch.empty(n, dtype=dtype).bernoulli_(p)


def randperm(draw, g):
    n, dtype = draw(sizes), draw(st.sampled_from([torch.int32, torch.int64, torch.float32]))
    return g.randperm(n, dtype=dtype), torch.randperm(n, dtype=dtype)


def exponential(draw, g):
    n, dtype, rate = draw(sizes), draw(floats), draw(st.floats(0.01, 9))
    return g.exponential(n, rate, dtype=dtype), torch.empty(n, dtype=dtype).exponential_(rate)


def multinomial(draw, g):
    rows, columns = draw(st.sampled_from([(1, 1), (1, 5000), (300, 7), (4, 100)]))
    weights = (values(rows * columns, draw(floats)) + 0.25).view(rows, columns)
    if draw(st.booleans()):
        weights = weights.t().contiguous().t()
    arguments = draw(st.integers(1, min(columns, 4))), draw(st.booleans())
    order = [1, 0] if weights.stride(0) == 1 else None
    return g.multinomial(weights, *arguments, dim_order=order), weights.multinomial(*arguments)


def dropout(draw, g):
    x = (values(draw(sizes) * 6, draw(floats)) - 0.5).view(2, -1, 3)
    p, order = draw(st.floats(0, 0.999) | st.just(1)), draw(st.permutations(range(3)))
    x = x.permute(order).contiguous().permute([order.index(axis) for axis in range(3)])
    if draw(st.booleans()):
        theirs = torch.nn.functional.dropout1d(x, p)
        return g.dropout(x, p, noise_shape=(None, None, 1))[0], theirs
    return g.dropout(x, p, dim_order=order)[0], torch.nn.functional.dropout(x, p)


CALLS = [normal, strided_normal, normal_of_tensors, uniform, randint, random, bernoulli, randperm]
CALLS += [exponential, multinomial, dropout]


def ours():
    g = Generator(0, CPU, nearest_known(torch.__version__))
    g.set_state(torch.get_rng_state())
    return g


def bits(tensor):
    return tensor.dtype, tensor.shape, tensor.contiguous().flatten().view(torch.uint8).numpy().data


@pytest.mark.parametrize("last", CALLS)
@settings(max_examples=60)
@given(st.integers(-(2**63), 2**64 - 1), st.lists(st.sampled_from(CALLS), max_size=2), st.data())
def test_a_run_of_calls(last, seed, earlier, data):
    torch.manual_seed(seed)
    g = ours().manual_seed(seed)
    for call in [*earlier, last]:
        try:
            actual, expected = call(data.draw, g)
        except NotImplementedError as refusal:
            assert "MKL" in str(refusal) or "same score" in str(refusal)
            continue
        assert actual.numel() == expected.numel() == 0 or bits(actual) == bits(expected)
        assert g.get_state() == torch.get_rng_state().numpy().tobytes()


def test_pytorch_goes_on_from_our_state():
    g = ours()
    g.normal(700)
    g.normal(3)
    torch.set_rng_state(torch.frombuffer(bytearray(g.get_state()), dtype=torch.uint8))
    for n in (4, 1000):
        assert torch.equal(torch.randn(n), g.normal(n, dtype=torch.float32))


def test_a_state_that_no_draw_leads_to():
    state = bytearray(ours().get_state())
    struct.pack_into("<iiq", state, 8, 10, 1, 100)
    struct.pack_into("<fB", state, 5048, 1.5, 1)
    torch.set_rng_state(torch.frombuffer(state, dtype=torch.uint8))
    g = ours()
    for n in (4, 1000):
        assert torch.equal(torch.rand(n), g.uniform(n, dtype=torch.float32))
        assert g.get_state() == torch.get_rng_state().numpy().tobytes()


@pytest.mark.slow
def test_a_long_permutation_and_most_inputs_of_normal():
    g = ours()
    for n in (214_748_363, 214_748_364):
        assert torch.equal(torch.randperm(n, dtype=torch.int32), g.randperm(n, dtype=torch.int32))
    assert torch.equal(torch.randn(2**28), g.normal(2**28, dtype=torch.float32))


@pytest.mark.skipif(not HAS_AVX, reason="the tests above ran at it")
def test_at_the_default_capability():
    done = subprocess.run(
        [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", __file__],
        env=os.environ | {"ATEN_CPU_CAPABILITY": "default"},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0 and " passed" in done.stdout, done.stdout
