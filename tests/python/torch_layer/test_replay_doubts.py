"""The warnings of draws that the original program probably did not make on its GPU."""

import warnings

import pytest
import torch
import torch.nn.functional as F
from torch import nn
from torch.utils import data
from torch.utils.checkpoint import checkpoint
from torch_layer_helpers import replay, sample

import samebits as sb


class Layer(nn.Module):
    def __init__(self, forward):
        super().__init__()
        self.forward = forward


class Shuffled(data.Sampler):
    def __iter__(self):
        yield from torch.randperm(4).tolist()

    def __len__(self):
        return 4


def channels_last():
    return torch.ones(2, 8, 6, 6).to(memory_format=torch.channels_last)


def cpu_state():
    return torch.Generator().get_state()


def cuda_state():
    return torch.tensor([5, 400]).view(torch.uint8)


def rewind(*restorers):
    states = {"cpu": torch.get_rng_state(), "cuda": torch.cuda.get_rng_state()}
    torch.randn(3)
    resume(*restorers, **states)


def resume(*restorers, cpu, cuda):
    for name in restorers:
        torch.set_rng_state(cpu) if name == "cpu" else torch.cuda.set_rng_state(cuda)
    torch.randn(3)


def resume_as_a_trainer_does():
    torch.manual_seed(1)
    resume("cpu", cpu=cpu_state(), cuda=None)


def resume_from_another_block():
    with replay(offset=400):
        state = torch.get_rng_state()
    resume("cpu", cpu=state, cuda=None)


def on_host(program):
    with sb.torch.host():
        program()
    torch.randn(3)


def forked():
    with torch.random.fork_rng(devices=[]):
        torch.randn(3)
    torch.randn(3)


def train(reentrant):
    model = nn.Sequential(nn.Conv2d(4, 4, 3), nn.GroupNorm(2, 4), nn.Dropout(), nn.Flatten())
    for x in data.DataLoader(sample(4, 4, 6, 6), 2, sampler=Shuffled()):
        checkpoint(model, x.requires_grad_(), use_reentrant=reentrant).sum().backward()
        F.dropout(x.transpose(1, 3))


DOUBTFUL = [
    ("LayerDrop", Layer(lambda: torch.rand([]))),
    ("sampler", lambda: list(Shuffled())),
    ("moved the stream too", lambda: rewind("cpu")),
    ("CPU's alone", resume_as_a_trainer_does),
    ("group_norm", lambda: F.dropout(F.group_norm(channels_last(), 2).relu())),
    ("pixel_shuffle", lambda: F.dropout(F.pixel_shuffle(channels_last(), 2))),
    ("reflection_pad2d", lambda: F.dropout(F.pad(channels_last(), [1] * 4, "reflect"))),
]
ORDINARY = {
    "a number outside a model": lambda: torch.rand([]),
    "noise in a model": Layer(lambda: torch.rand(3)),
    "a marked coin": lambda: on_host(Layer(lambda: torch.rand([]))),
    "a marked sampler": lambda: on_host(lambda: list(Shuffled())),
    "both rewound": lambda: rewind("cpu", "cuda"),
    "both rewound, CUDA first": lambda: rewind("cuda", "cpu"),
    "both resumed": lambda: resume("cpu", "cuda", cpu=cpu_state(), cuda=cuda_state()),
    "both resumed, CUDA first": lambda: resume("cuda", "cpu", cpu=cpu_state(), cuda=cuda_state()),
    "resumed from a block": resume_from_another_block,
    "fork_rng": forked,
    "training": lambda: train(False),
    "reentrant training": lambda: train(True),
    "channels_last": lambda: F.dropout(F.conv2d(channels_last(), torch.ones(4, 8, 1, 1))),
    "mended layout": lambda: F.dropout(F.group_norm(channels_last(), 2).contiguous()),
}


@pytest.mark.parametrize(("message", "program"), DOUBTFUL, ids=[case[0] for case in DOUBTFUL])
def test_it_warns_once_at_the_users_line(message, program):
    with pytest.warns(UserWarning, match=f"{message}.*samebits.run") as caught, replay():
        program()
        program()
    assert [warning.filename for warning in caught] == [__file__]


@pytest.mark.parametrize("name", ORDINARY)
def test_an_ordinary_program_gets_none(name):
    with warnings.catch_warnings():
        warnings.filterwarnings("error", "samebits")
        with replay():
            ORDINARY[name]()
