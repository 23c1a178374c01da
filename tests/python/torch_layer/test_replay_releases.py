"""Which release `replay` and `generator` follow, in kernels and in PyTorch's own functions."""

import pickle

import pytest
import torch
import torch.nn.functional as F
from support import run_python
from torch import nn
from torch_layer_helpers import GPU, SEED, assert_same_bits, direct, in_memory, replay, sample

import samebits as sb
from samebits._releases import nearest_known

INSTALLED = nearest_known(torch.__version__)
F32 = torch.float32


def pretend_installed(monkeypatch, version):
    monkeypatch.setattr(torch, "__version__", type(torch.__version__)(version))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("installed", ["2.10.0", "2.16.0+cu132"])
def test_the_default_is_the_installed_release(installed, monkeypatch):
    pretend_installed(monkeypatch, installed)
    expected = direct(torch_version=installed).exponential(9, dtype=F32)
    with sb.torch.replay(GPU, SEED):
        assert_same_bits(torch.empty(9).exponential_(), expected)
    for g in sb.torch.generator(SEED, GPU), sb.torch.Generator(SEED, GPU):
        assert_same_bits(torch.empty(9).exponential_(generator=g), expected)


def test_a_release_that_is_too_new_is_not_guessed(monkeypatch):
    stored = pickle.dumps(sb.torch.generator(SEED, GPU, torch_version="2.10"))
    pretend_installed(monkeypatch, "2.99.0")
    with pytest.raises(ValueError, match=r"2\.99\.0 is newer.*name a release with torch_version"):
        sb.torch.generator(0)
    with pytest.raises(ValueError, match=r"2\.99\.0 is newer"), sb.torch.replay(GPU, 0):
        pass
    expected = direct().exponential(9, dtype=F32)
    assert_same_bits(torch.empty(9).exponential_(generator=pickle.loads(stored)), expected)


@pytest.mark.parametrize(
    ("version", "first", "offset"),
    [("2.11", [-0.2439, 0.0399], 4), ("2.12", [-0.9247, -0.4253], 8)],
)
def test_trunc_normal_follows_the_named_release(version, first, offset):
    with sb.torch.replay("A100", 0, torch_version=version) as stream:
        x = nn.init.trunc_normal_(nn.Parameter(torch.empty(16)))
    assert x[:2].tolist() == pytest.approx(first, abs=5e-5) and stream.offset == offset


@pytest.mark.parametrize("dtype", [torch.bfloat16, torch.float16, F32, torch.float64], ids=str)
@pytest.mark.parametrize(
    "bounds", [(0, 0.02, -2, 2), (0.1, 0.7, -0.33, 1.1), (0, 1, 1, 2), (0.2, 3, -0.3, 0.7)], ids=str
)
def test_the_stand_ins_equal_pytorchs_own_functions(dtype, bounds, monkeypatch):
    """Each installed release checks the stand-ins for its own side of 2.12."""

    def draws():
        layer = nn.Conv2d(3, 4, 2, dtype=dtype).to(memory_format=torch.channels_last)
        with replay(torch_version=INSTALLED) as stream:
            x = nn.init.trunc_normal_(torch.empty(30, 40, dtype=dtype).t(), *bounds)
            layer.reset_parameters()
        return x, layer.weight, layer.bias, torch.tensor(stream.offset)

    expected = draws()
    pretend_installed(monkeypatch, "2.12.0" if torch.__version__ < "2.12" else "2.11.0")
    for ours, theirs in zip(draws(), expected, strict=True):
        assert_same_bits(ours, theirs)


def test_a_generator_of_another_release_needs_a_block_for_trunc_normal():
    other = "2.12" if torch.__version__ < "2.12" else "2.11"
    g, x = sb.torch.generator(SEED, GPU, torch_version=other), torch.zeros(16)
    with pytest.raises(NotImplementedError, match=r"trunc_normal_.*inside replay"):
        nn.init.trunc_normal_(x, generator=g)
    assert g.get_offset() == 0 and not x.any()
    with replay(torch_version=other):
        expected = nn.init.trunc_normal_(torch.empty(16))
    with replay(torch_version=INSTALLED):
        assert_same_bits(nn.init.trunc_normal_(x, generator=g), expected)


@pytest.mark.parametrize(("version", "order"), [("2.11", in_memory), ("2.12", torch.flatten)])
def test_a_channels_last_convolution_is_reset_as_in_the_named_release(version, order):
    layer = nn.Conv2d(4, 3, 2).to(memory_format=torch.channels_last)
    with replay(torch_version=version):
        layer.reset_parameters()
    torch.testing.assert_close(order(layer.weight), direct().uniform(48, -0.25, 0.25, dtype=F32))


@pytest.mark.parametrize(("version", "strides"), [("2.8", (1, 6)), ("2.9", (4, 1))])
def test_rms_norm_has_the_named_releases_strides(version, strides):
    x = sample(4, 6).t().requires_grad_()
    expected = F.rms_norm(x, [4])
    with replay(torch_version=version):
        y = F.rms_norm(x, [4])
    assert y.stride() == strides and y.equal(expected)
    assert_same_bits(*(torch.autograd.grad(each.exp().sum(), x)[0] for each in (y, expected)))


@pytest.mark.parametrize(
    ("name", "before", "since", "call"),
    [
        ("VonMises", "2.1", "2.2", lambda: torch.distributions.VonMises(0.0, 1.0).sample()),
        ("svd_lowrank", "2.3", "2.4", lambda: torch.svd_lowrank(torch.eye(9, 7), 2)),
        ("svd_lowrank", "2.3", "2.4", lambda: torch.pca_lowrank(torch.eye(9, 7), 2)),
    ],
)
def test_a_function_that_drew_otherwise_is_refused(name, before, since, call):
    with replay(torch_version=before), pytest.raises(NotImplementedError, match=name):
        call()
    with replay(torch_version=before, unsupported="torch"), pytest.warns(match=name):
        call()
    with replay(torch_version=since) as stream:
        call()
    assert stream.offset


def test_a_pipelines_trial_pass_is_refused_for_another_release():
    output = run_python("""
import torch, torch.distributed as dist, samebits as sb
from torch.distributed.pipelining import PipelineStage, ScheduleGPipe
dist.init_process_group("gloo", rank=0, world_size=1, store=dist.HashStore())
for version in "2.9", None:
    stage = PipelineStage(torch.nn.Dropout(0.5), 0, 1, torch.device("cpu"))
    try:
        with sb.torch.replay("A100", 0, torch_version=version):
            print(ScheduleGPipe(stage, 1).step(torch.ones(1, 4)).shape)
    except Exception as error:
        print("a pipeline draws it while it infers shapes" in f"{error} {error.__cause__}")
""")
    assert output.splitlines()[-2:] == ["True", "torch.Size([1, 4])"]
