"""Ctrl-C at each line of entering a block, drawing and leaving."""

import contextlib
import linecache
import os
import sys
import threading
from collections import Counter

import pytest
import torch
import torch.nn.functional as F
from scope_helpers import MODULES, ON_A_GPU, state_of_pytorch
from torch_layer_helpers import GPU, SEED, assert_same_bits, direct, replay

import samebits as sb

OURS = os.path.dirname(sb.torch.__file__), contextlib.__file__


class Tracer:
    """Counts the visits to each line, and raises KeyboardInterrupt at one of them."""

    def __init__(self, target=None):
        self.target, self.visits, self._withs = target, Counter(), set()

    def __call__(self, frame, event, argument):
        path = frame.f_code.co_filename
        if not path.startswith(OURS):
            return None
        if event == "line" and linecache.getline(path, frame.f_lineno).endswith("_lock:\n"):
            # Python takes no signal between the body of a `with` and an exit that is written in C.
            self._withs ^= {frame}
            if frame not in self._withs:
                return self
        if event in ("call", "line"):
            place = path, frame.f_lineno, event
            self.visits[place] += 1
            if (place, self.visits[place]) == self.target:
                raise KeyboardInterrupt
        return self

    def run(self, program):
        before = sys.gettrace()
        sys.settrace(self)
        try:
            program()
        finally:
            sys.settrace(before)


def interrupts(program):
    """Interrupts the first and last visit to each line. Yields while the traceback is alive."""
    program()
    counter = Tracer()
    counter.run(program)
    for place, count in counter.visits.items():
        for visit in {1, count}:
            try:
                Tracer((place, visit)).run(program)
            except KeyboardInterrupt:
                yield place, visit


def in_a_block():
    with replay():
        F.dropout(torch.randn(4))
        torch.set_rng_state(torch.get_rng_state())
        with sb.torch.host():
            torch.rand(1)


def emulating():
    with sb.torch.emulate("A100"):
        F.dropout(torch.randn(4).cuda())


def with_a_generator():
    torch.randn(4, generator=sb.torch.generator(SEED, GPU))


@pytest.mark.filterwarnings("ignore::pytest.PytestUnraisableExceptionWarning")
@pytest.mark.parametrize("program", [in_a_block, emulating, with_a_generator])
def test_everything_is_restored(program):
    program()
    everything, before, count = state_of_pytorch(), state_of_pytorch(MODULES), 0
    expected = torch.randn(4, generator=torch.Generator().manual_seed(3))
    for place in interrupts(program):
        assert state_of_pytorch(MODULES) == before, place
        torch.manual_seed(3)
        assert torch.equal(torch.randn(4), expected), place
        count += 1
    assert count > 200 and state_of_pytorch() == everything
    other = threading.Thread(target=in_a_block, daemon=True)
    other.start()
    other.join(20)
    assert not other.is_alive(), "a lock is still held"
    with replay():
        assert_same_bits(F.dropout(torch.ones(64)), direct().dropout(torch.ones(64), 0.5)[0])


@pytest.mark.filterwarnings("ignore::pytest.PytestUnraisableExceptionWarning")
def test_the_block_of_another_generator_stays_open():
    def hold():
        with replay() as stream:
            yield stream

    others = []

    def program():
        with sb.torch.replay(GPU, 1):
            others.append(hold())
            trace = sys.gettrace()
            sys.settrace(None)
            next(others[-1])
            sys.settrace(trace)

    def checked():
        try:
            program()
        finally:
            sys.settrace(None)
            if others:
                assert_same_bits(torch.randn(4), direct().normal(4, dtype=torch.float32))
                others.pop().close()

    for place in interrupts(checked):
        assert torch._C._len_torch_dispatch_stack() == 0, place


def test_a_scope_goes_on_after_an_interrupt_that_is_caught():
    with sb.torch.emulate("A100"):
        x = torch.ones(4, device="cuda")
        for place in interrupts(lambda: F.dropout(torch.randn(4, device=x.device))):
            torch.manual_seed(42)
            assert torch.randn(4, device=x.device).tolist() == ON_A_GPU, place
