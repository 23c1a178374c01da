"""Tasks and generators that take turns on one thread."""

import asyncio
import contextlib

import pytest
import torch
import torch.nn.functional as F
from torch_layer_helpers import GPU, assert_same_bits, direct, replay

import samebits as sb

pytestmark = pytest.mark.filterwarnings("error:samebits")
F32 = torch.float32


def seeded(seed):
    return sb.torch.replay(GPU, seed, torch_version="2.10")


@contextlib.contextmanager
def wrapped(seed):
    with seeded(seed):
        yield


def step():
    return torch.cat([torch.randn(5), F.dropout(torch.ones(8))])


def steps_of(seed, count):
    g = sb.Generator(seed, gpu=GPU)
    pairs = [(g.normal(5, dtype=F32), g.dropout(torch.ones(8), 0.5)[0]) for _ in range(count)]
    return torch.stack([torch.cat(pair) for pair in pairs])


async def take_turns(count):
    drawn = []
    for _ in range(count):
        await asyncio.sleep(0)
        drawn.append(step())
    return torch.stack(drawn)


def together(*tasks):
    async def main():
        return await asyncio.gather(*tasks)

    return asyncio.run(main())


@pytest.fixture(autouse=True)
def nothing_is_left():
    own = torch.cuda.manual_seed
    yield
    assert (torch._C._len_torch_dispatch_stack(), torch.cuda.manual_seed) == (0, own)


def test_two_tasks_get_an_a100s_numbers():
    async def task(seed):
        with sb.torch.replay("A100", seed):
            await asyncio.sleep(0)
            return torch.randn(1).item()

    assert together(task(1), task(2)) == pytest.approx([-0.2963, 0.0223], abs=5e-5)


@pytest.mark.parametrize("opener", [seeded, wrapped])
@pytest.mark.parametrize("counts", [(1, 2, 3), (3, 2, 1), (2, 1, 3)])
def test_each_task_has_its_own_block(opener, counts):
    async def task(count):
        with opener(0):
            await asyncio.sleep(0)
            torch.cuda.manual_seed(count)
            return await asyncio.create_task(take_turns(count))

    for count, drawn in zip(counts, together(*map(task, counts)), strict=True):
        assert_same_bits(drawn, steps_of(count, count))


def test_a_task_with_no_block_keeps_pytorchs_generator():
    async def inside():
        with seeded(1):
            return await take_turns(3)

    torch.manual_seed(3)
    (expected,) = together(take_turns(2))
    torch.manual_seed(3)
    ours, theirs = together(inside(), take_turns(2))
    assert_same_bits(ours, steps_of(1, 3))
    assert_same_bits(theirs, expected)


def test_host_covers_only_its_own_task():
    async def on_host():
        with sb.torch.host():
            return await asyncio.create_task(take_turns(2))

    torch.manual_seed(3)
    (expected,) = together(take_turns(2))
    torch.manual_seed(3)
    with seeded(1):
        theirs, ours = together(on_host(), take_turns(9))
    assert_same_bits(ours, steps_of(1, 9))
    assert_same_bits(theirs, expected)


def generate(opener, seed, count):
    with opener(seed):
        for _ in range(count):
            yield step()


@pytest.mark.parametrize("opener", [seeded, wrapped])
def test_zipped_generators(opener):
    rows = zip(*(generate(opener, seed, 3) for seed in range(3)), strict=True)
    for seed, drawn in enumerate(zip(*rows, strict=True)):
        assert_same_bits(torch.stack(drawn), steps_of(seed, 3))


def test_a_generator_keeps_its_block_inside_a_later_one():
    steps = generate(seeded, 1, 2)
    first = next(steps)
    with seeded(2):
        second, own = next(steps), step()
        steps.close()
        assert_same_bits(torch.stack([own, step()]), steps_of(2, 2))
    assert_same_bits(torch.stack([first, second]), steps_of(1, 2))


def test_other_ways_to_open_a_block():
    expected, block = direct().normal(5, dtype=F32), replay()
    decorated = block(lambda: torch.randn(5))
    for _ in range(2):
        assert_same_bits(decorated(), expected)
    assert isinstance(block, contextlib.AbstractContextManager) and hasattr(block, "__exit__")
    with contextlib.ExitStack() as stack:
        stack.enter_context(block)
        assert hasattr(block, "__exit__")
        with pytest.raises(RuntimeError, match="already open"), block:
            pass
        assert_same_bits(torch.randn(5), expected)
