"""torch_cpu.Generator against recordings, and against itself. It needs no PyTorch."""

import copy
import os
import pickle
import struct
import threading

import numpy as np
import pytest
from cpu_recordings import CASES, check
from hypothesis import given
from hypothesis import strategies as st
from support import FLOATS, assert_same_bits, ramp, sha256

import samebits as sb
from samebits.torch_cpu import Generator

MACHINES = ["x86", "arm", "x86-baseline"]
RELEASES = ["2.4", "2.10", "2.12", "2.16"]


def test_every_recorded_case(every_setting):
    assert len(CASES) == 60
    for case in CASES:
        check(case, Generator)


def fills(g, shape, dtype, **options):
    chances = (ramp(shape, dtype) % 1).astype(dtype)
    return [
        g.normal(shape, 0.3, 1.7, dtype=dtype, **options),
        g.normal(shape, 0.3, chances, dtype=dtype, **options),
        g.strided_normal(shape, 0.3, 1.7, dtype=dtype, **options),
        g.uniform(shape, -0.3, 1.41, dtype=dtype, **options),
        g.randint(shape, -5, 100, dtype=dtype, **options),
        g.bernoulli(shape, 0.3, dtype=dtype, **options),
        g.bernoulli(shape, 0.3, **options),
        g.bernoulli(shape, chances, **options),
        *([g.exponential(shape, 1.3, dtype=dtype, **options)] if g.torch_version != "2.4" else []),
    ]


@st.composite
def regions(draw):
    shape = draw(st.sampled_from([(), (7,), (5003,), (3, 1, 1501), (50, 7, 13), (0, 4), (2300, 2)]))
    bounds = [sorted(draw(st.tuples(st.integers(0, n), st.integers(0, n)))) for n in shape]
    return shape, tuple(slice(*pair) if draw(st.booleans()) else slice(None) for pair in bounds)


generators = st.builds(
    Generator, st.integers(0, 2**64 - 1), st.sampled_from(MACHINES), st.sampled_from(RELEASES)
)


@given(generators, regions(), st.sampled_from(FLOATS))
def test_a_region_is_a_slice_and_advances_as_the_whole(g, place, dtype):
    (shape, region), other = place, copy.copy(g)
    for part, whole in zip(
        fills(g, shape, dtype, region=region), fills(other, shape, dtype), strict=True
    ):
        assert_same_bits(part, whole[(*region, ...)])
    x = ramp(shape, dtype)
    for layout in ({}, {"dim_order": range(len(shape))[::-1]}, {"noise_shape": shape[1:]}):
        part, mask = g.dropout(x[(*region, ...)], 0.3, global_shape=shape, region=region, **layout)
        assert_same_bits(part, other.dropout(x, 0.3, **layout)[0][(*region, ...)])
        if "noise_shape" not in layout:
            assert not part[~sb.unpack_mask(mask, part.shape)].any()
    assert g.get_state() == other.get_state()


@pytest.fixture(scope="module")
def by_definition():
    def draw():
        digests = []
        for cpu, release, dtype in [
            ("x86", "2.16", "float32"),
            ("x86", "2.4", "bfloat16"),
            ("x86", "2.12", "float16"),
            ("arm", "2.10", "float16"),
            ("x86-baseline", "2.10", "float32"),
            ("arm", "2.16", "float64"),
        ]:
            g = Generator(1, cpu, release)
            results = [*fills(g, (140_021,), dtype), *g.dropout(ramp(140_021, dtype), 0.1)]
            digests += [*map(sha256, results), g.get_state()]
        return digests

    sb.set_cpu_target("scalar")
    sb.set_num_threads(1)
    return draw, draw()


def test_kernels_and_threads_change_nothing(by_definition, every_setting):
    draw, expected = by_definition
    assert draw() == expected


def test_a_tie_in_the_first_word_goes_to_the_second(every_setting):
    for i, u in enumerate(Generator(5).uniform(40, dtype="float64")):
        for p, hit in [(u, False), (np.nextafter(u, 1), True)]:
            assert Generator(5).bernoulli(40, float(p))[i] == hit


def test_out_may_have_any_layout():
    out = np.zeros((40, 66), np.float32).T[::2, ::-1]
    assert Generator(1).normal(out.shape, out=out) is out
    assert_same_bits(out, Generator(1).normal(out.shape))
    Generator(1).randperm(40, dtype="float32", out=out[0])
    assert out[0].tolist() == Generator(1).randperm(40).tolist()


@pytest.mark.parametrize("cpu", MACHINES)
def test_normal_is_normal(cpu):
    stats = pytest.importorskip("scipy.stats")
    assert stats.kstest(Generator(0, cpu).normal(200_000), "norm").pvalue > 0.01


def test_x86_and_arm_differ_in_the_last_bits_of_38_percent():
    x86, arm = (Generator(0, cpu).normal(10**6) for cpu in ("x86", "arm"))
    assert 0.38 <= np.mean(x86 != arm) < 0.39 and abs(x86 - arm).max() < 3e-6


def test_a_pickle_keeps_the_place_and_the_spare_normal():
    g = Generator(-1, "arm", "2.12")
    g.normal(3)
    other = pickle.loads(pickle.dumps(g))
    assert repr(other) == f"torch_cpu.Generator(seed={2**64 - 1}, cpu='arm', torch_version='2.12')"
    assert_same_bits(other.normal(5), g.normal(5))
    assert g.manual_seed(3).get_state() == Generator(3).get_state()


def state_with(**fields):
    state = bytearray(Generator(1).get_state())
    for name, value in fields.items():
        struct.pack_into("<i", state, {"left": 8, "seeded": 12, "next": 16}[name], value)
    return state


WEIGHTS = np.float32([1, 0, 0, 2])


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda g: g.set_state(bytes(5055)), ValueError, "set_state: .* 5056 bytes .* got 5055"),
        (lambda g: g.set_state(bytes(16)), ValueError, "size of a CUDA generator's"),
        (lambda g: g.set_state(state_with(seeded=0)), ValueError, "corrupt: .* unseeded"),
        (lambda g: g.set_state(state_with(left=0)), ValueError, "corrupt: .* left = 0"),
        (lambda g: g.set_state(state_with(left=625)), ValueError, "corrupt: .* left = 625"),
        (lambda g: g.set_state(state_with(next=-1)), ValueError, "corrupt: .* next = 4294967295"),
        (lambda g: g.set_state(state_with(left=2, next=624)), ValueError, "corrupt"),
        (lambda g: g.set_state("text"), TypeError, "state must be bytes"),
        (lambda g: Generator(0, "m1"), ValueError, "x86, arm or x86-baseline, got 'm1'"),
        (lambda g: g.__init__(0, "avx2"), ValueError, "Generator: cpu must be .* 'avx2'"),
        (lambda g: Generator(0, None), TypeError, "cpu must be a string, got None"),
        (lambda g: Generator(0, torch_version="2.17"), ValueError, "newer than 2.16"),
        (lambda g: g.normal(20, std=-1), ValueError, "normal: std must be at least 0, got -1"),
        (lambda g: g.uniform(20, 2, 1), ValueError, "uniform: low must be at most high"),
        (lambda g: g.bernoulli(2, [0.5, 2]), ValueError, "bernoulli: p must be in .* got 2"),
        (lambda g: g.uniform(3, out=np.ones(3)), TypeError, "out must have the result's dtype"),
        (lambda g: g.exponential(3, 0), ValueError, "exponential: rate must be above 0"),
        (lambda g: g.multinomial(-WEIGHTS), ValueError, "got -1 in row 0, column 0"),
        (lambda g: g.multinomial(WEIGHTS * 1.5e38, 2, True), ValueError, "row 0's overflows"),
        (lambda g: g.multinomial(WEIGHTS, 3), NotImplementedError, "have the same score"),
    ],
)
def test_a_failure_leaves_the_generator_as_it_was(call, error, message):
    g = Generator(7)
    g.normal(3)
    before = g.get_state()
    with pytest.raises(error, match=message):
        call(g)
    assert g.get_state() == before


@pytest.mark.parametrize("cpu", ["x86", "x86-baseline"])
def test_mkls_logarithm_is_refused(cpu):
    g = Generator(0, cpu, "2.6")
    for call in (lambda: g.exponential(3), lambda: g.multinomial(WEIGHTS)):
        with pytest.raises(NotImplementedError, match="MKL's logarithm"):
            call()
    assert g.get_state() == Generator(0).get_state()
    assert_same_bits(g.multinomial(WEIGHTS, 9, True), Generator(0).multinomial(WEIGHTS, 9, True))
    assert_same_bits(Generator(0, "arm", "2.6").exponential(3), Generator(0).exponential(3))


def test_threads_that_share_a_generator_take_turns():
    g, drawn = Generator(0), []
    threads = [
        threading.Thread(target=lambda: drawn.extend(g.uniform(50_000) for _ in range(5)))
        for _ in range(4)
    ]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert sorted(map(sha256, drawn)) == sorted(map(sha256, Generator(0).uniform((20, 50_000))))


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_child_can_draw_while_its_parent_does():
    g, stop = Generator(0), threading.Event()

    def draw():
        while not stop.is_set():
            g.uniform(10**7, region=np.s_[:1])

    thread = threading.Thread(target=draw)
    thread.start()
    try:
        for _ in range(5):
            if (child := os.fork()) == 0:
                os._exit(int(g.uniform(10**6).size != 10**6))
            assert os.waitpid(child, 0)[1] == 0
    finally:
        stop.set()
        thread.join()


def test_by_name_a_state_leads_from_call_to_call():
    g = Generator(3, "arm")
    arm = {"cpu": "arm", "with_state": True}
    first = sb.ops.run("cpu-normal", {"shape": 3, "seed": 3, "mean": 0.0, "std": 1.0}, arm)
    second = sb.ops.run("cpu-randperm", {"n": 9, "state": first["state"]}, arm)
    assert_same_bits(first["y"], g.normal(3))
    assert_same_bits(second["y"], g.randperm(9))
    assert second["state"].tobytes() == g.get_state()
    with pytest.raises(ValueError, match=r"cpu-randperm: either seed or state .* got neither"):
        sb.ops.run("cpu-randperm", {"n": 9})
