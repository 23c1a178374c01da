"""samebits.torch.dropout and Dropout."""

import pytest
import torch
import torch._inductor.config
from torch.utils.checkpoint import checkpoint
from torch_layer_helpers import FLOATS, GPU, SEED, assert_same_bits, direct, replay, sample

import samebits as sb
import samebits.torch

pytestmark = pytest.mark.filterwarnings("ignore:dynamo_pgo", "ignore:`torch.jit.script_method`")
S = (6, 10, 8, 7)


@pytest.fixture(autouse=True)
def fresh_compiler():
    # These graphs hold only samebits operators, so Inductor needs no C++ compiler, nor to probe it.
    torch.compiler.reset()
    with torch._inductor.config.patch({"cpp.vec_isa_ok": False, "force_disable_caches": True}):
        yield


def generator():
    return sb.torch.generator(SEED, GPU, torch_version="2.10")


@pytest.mark.parametrize("make", [generator, direct])
@pytest.mark.parametrize("dtype", FLOATS)
def test_forward_and_backward(dtype, make):
    x, dy = sample(*S, dtype=dtype).requires_grad_(), sample(*S, dtype=dtype, seed=1)
    g, reference = make(), direct()
    for _ in range(2):
        y = sb.torch.dropout(x, 0.15, generator=g)
        expected, mask = reference.dropout(x.detach(), 0.15)
        assert_same_bits(y, expected)
        assert_same_bits(torch.autograd.grad(y, x, dy)[0], sb.dropout_backward(dy, mask, 0.15))
    assert bytes(g.get_state()) == reference.get_state()


LAYOUTS = [
    (sample(*S).contiguous(memory_format=torch.channels_last), {"dim_order": (0, 2, 3, 1)}),
    (sample(1002)[2:], {"storage_offset": 2}),
    (sample(2000)[::2], {"storage_offset": 1}),
    (sample(), {}),
]


@pytest.mark.parametrize("backend", [None, "aot_eager", "inductor"])
@pytest.mark.parametrize(("x", "layout"), LAYOUTS)
def test_layouts(x, layout, backend):
    module = sb.torch.Dropout(0.3, generator=generator())
    y = torch.compile(module, backend=backend, fullgraph=True)(x) if backend else module(x)
    assert_same_bits(y, direct().dropout(x, 0.3, **layout)[0])


def test_a_view_made_in_compiled_code_keeps_its_storage_offset():
    module, x = sb.torch.Dropout(0.3, generator=generator()), sample(1002)
    y = torch.compile(lambda x: module(x[2:]), fullgraph=True)(x)
    assert_same_bits(y, direct().dropout(x[2:], 0.3, storage_offset=2)[0])


def test_only_one_bit_an_element_is_saved():
    saved = []
    with torch.autograd.graph.saved_tensors_hooks(lambda t: saved.append(t) or t, lambda t: t):
        sb.torch.dropout(sample(64, 64).requires_grad_(), generator=generator())
    assert [(t.dtype, t.nbytes) for t in saved] == [(torch.uint8, 64 * 64 // 8)]


def test_second_derivatives():
    x = sample(5, 4, dtype=torch.float64).requires_grad_()
    assert torch.autograd.gradgradcheck(
        lambda x: sb.torch.dropout(x, generator=generator()) ** 2, x
    )


def test_calls_that_draw_nothing():
    g, x = generator(), torch.tensor([-1.0, 2.0])
    assert sb.torch.dropout(x, 0.0, generator=g) is x
    assert sb.torch.Dropout(generator=g).eval()(x) is x
    assert sb.torch.dropout(x[:0], generator=g).shape == (0,)
    assert sb.torch.dropout(x.to("meta"), generator=g).is_meta
    assert_same_bits(sb.torch.dropout(x, 1.0, generator=g), torch.tensor([-0.0, 0.0]))
    assert g.get_offset() == 0


def test_opcheck():
    x, state = sample(7, 30).T.requires_grad_(), torch.tensor([-1, 8])
    ops = torch.ops.samebits
    mask = direct().dropout(x.detach(), 0.3, dim_order=(1, 0))[1]
    for op, args in [
        (ops.reserve, (state, 210, GPU, "2.10")),
        (ops.dropout, (x, 0.3, state, GPU, "2.10")),
        (ops.dropout, (x, 0.3, state, None, "2.10", [40, 7], [7, 1], [10, 0])),
        (ops.dropout_backward, (x, mask, 0.3)),
    ]:
        assert set(torch.library.opcheck(op.default, args).values()) == {"SUCCESS"}


@pytest.mark.parametrize("backend", ["aot_eager", "inductor"])
@pytest.mark.parametrize("dynamic", [False, True])
def test_compiled_dropouts_are_never_merged(backend, dynamic):
    seed = 2**64 - 1
    g, reference = (
        sb.torch.generator(seed, GPU, torch_version="2.10"),
        sb.Generator(seed, 0, GPU, "2.10"),
    )

    def program(x):
        sb.torch.dropout(x, 0.3, generator=g)  # Unused, but it must move the offset.
        first = sb.torch.dropout(x, 0.3, generator=g)
        return first, sb.torch.dropout(x, 0.3, generator=g).detach()

    compiled = torch.compile(program, backend=backend, fullgraph=True, dynamic=dynamic)
    for size in (3000, 3000, 2222):
        x, dy = sample(size).requires_grad_(), sample(size, seed=1)
        first, second = compiled(x)
        _, (y1, mask1), (y2, _) = (reference.dropout(x.detach(), 0.3) for _ in range(3))
        assert_same_bits(first, y1)
        assert_same_bits(second, y2)
        assert_same_bits(torch.autograd.grad(first, x, dy)[0], sb.dropout_backward(dy, mask1, 0.3))
    assert g.get_offset() == reference.offset


def test_a_plain_generator_under_compile():
    g, reference, x = direct(), direct(), sample(999)
    compiled = torch.compile(lambda x: sb.torch.dropout(x, generator=g), backend="aot_eager")
    for _ in range(2):
        assert_same_bits(compiled(x), reference.dropout(x, 0.5)[0])


@pytest.mark.parametrize("reentrant", [False, True])
def test_checkpointing_works_with_the_stream_of_a_block(reentrant):
    x = sample(999).requires_grad_()
    with replay() as stream:
        y = checkpoint(sb.torch.Dropout(generator=stream), x, use_reentrant=reentrant)
        y.sum().backward()
    g = direct()
    assert_same_bits(x.grad, g.dropout(torch.ones(999), 0.5)[0])
    assert stream.offset == g.offset


@pytest.mark.parametrize("make", [generator, direct])
@pytest.mark.parametrize("reentrant", [False, True])
def test_checkpointing_with_another_generator_raises(reentrant, make):
    x = sample(999).requires_grad_()
    y = checkpoint(sb.torch.Dropout(generator=make()), x, use_reentrant=reentrant)
    with pytest.raises(RuntimeError, match="another mask"):
        y.sum().backward()


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ({"p": 1.5}, ValueError, r"dropout: p must be in \[0, 1\], got 1.5"),
        ({"p": float("nan")}, ValueError, "got nan"),
        ({"p": "0.5"}, TypeError, "p must be a number, got str"),
        ({"x": [1.0]}, TypeError, "x must be a tensor, got list"),
        ({"x": torch.arange(3)}, TypeError, "got torch.int64"),
        ({"x": torch.ones(3).to_sparse()}, TypeError, "strided"),
        ({"x": torch.ones(20000)}, ValueError, "gpu"),
        ({"generator": torch.Generator()}, TypeError, "generator must be.*got torch"),
    ],
)
def test_bad_arguments(arguments, error, message):
    g = sb.torch.generator(0)
    with pytest.raises(error, match=message):
        sb.torch.dropout(**{"x": torch.ones(3), "generator": g} | arguments)
    assert g.get_offset() == 0


def test_the_module_checks_p_and_shows_it():
    with pytest.raises(ValueError, match=r"Dropout: p must be in \[0, 1\], got -1"):
        sb.torch.Dropout(-1, generator=generator())
    assert repr(sb.torch.Dropout(0.1, generator=generator())) == "Dropout(p=0.1, gpu='2x256')"
