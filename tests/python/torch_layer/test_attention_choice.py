"""Attention's back end, offset and result strides, against PyTorch's CUDA dispatch."""

import attention
import pytest
import torch
import torch.nn.functional as F
import traced
from support import load
from torch.nn.attention import SDPBackend, sdpa_kernel

import samebits as sb
from samebits._releases import nearest_known
from samebits.torch._draws.attention_choice import Attention, choose

STORED = load("attention_choices")
LETTERS = {"f": "flash", "e": "efficient", "m": "math", "c": "cudnn"}


def replayed(gpu, version, call):
    """The back end, the offset and the strides. What is refused gets no strides."""
    with sb.torch.replay(gpu, 0, torch_version=version) as g, traced.chosen_backends() as chosen:
        try:
            strides = attention.run(**call, device="cpu")
        except NotImplementedError:
            strides = None
    return chosen[0], g.offset, strides


def test_a_seeded_sweep_on_the_installed_wheel():
    lines = traced.trace("--attention=120", *(f"--gpu={gpu}" for gpu in STORED["gpus"]))
    seen = set()
    for line in filter(traced.backend_of, lines):
        backend, offset, strides = replayed(line["gpu"], nearest_known(line["torch"]), line["call"])
        assert backend == traced.backend_of(line), line
        seen.add(backend)
        if backend != "cudnn":
            call = line["call"]
            shape = [*call["batch"], call["heads"][0], call["lengths"][0], call["sizes"][1]]
            pairs = zip(shape, strides, line["result"], strict=True)
            assert all(ours == theirs for size, ours, theirs in pairs if size > 1), line
            assert offset == line["offset"], line
    assert seen == set(LETTERS.values())


@pytest.mark.parametrize("version", STORED["choices"])
def test_the_same_sweep_as_other_wheels_ran_it(version, monkeypatch):
    chosen = []

    def choose_only(q, k, v, mask, p, causal, enable_gqa=False):
        call = Attention(q, k, v, mask, p, causal, None, enable_gqa and "2.1.0" not in version)
        chosen.append(choose(call, gpu, version))
        return q

    monkeypatch.setattr(F, "scaled_dot_product_attention", choose_only)
    for gpu, letters in zip(STORED["gpus"], STORED["choices"][version], strict=True):
        for call, letter in zip(attention.cases(gpu, len(letters)), letters, strict=True):
            attention.run(**call, device="meta")
            assert letter == "-" or chosen[-1] == LETTERS[letter], (gpu, call)


def choice(gpu, version="2.10", dtype=torch.float16, shape=(1, 2, 8, 8), p=0.5, **options):
    q = torch.ones(shape, dtype=dtype)
    with (
        sb.torch.replay(gpu, 0, torch_version=version, **options),
        traced.chosen_backends() as all_,
    ):
        F.scaled_dot_product_attention(q, q, q, dropout_p=p)
    return all_[0]


def test_sdpa_kernel_switches_and_reorders():
    flash, efficient = SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION
    with sdpa_kernel([efficient, flash]):
        assert choice("A100") == "flash"
    with sdpa_kernel([efficient, flash], set_priority=True):
        assert choice("A100") == "efficient"
    with sdpa_kernel(SDPBackend.MATH):
        assert choice(None) == "math"
    with sdpa_kernel(flash), pytest.raises(RuntimeError, match=r"no back end .* on T4"):
        choice("T4")


def test_each_way_out_of_cudnn_works(monkeypatch):
    with pytest.raises(NotImplementedError, match=r"cuDNN.*enable_cudnn_sdp.*DEPRIORITIZED"):
        choice("H100 SXM", "2.11")
    with sdpa_kernel([SDPBackend.FLASH_ATTENTION, SDPBackend.MATH]):
        assert choice("H100 SXM", "2.11") == "flash"
    torch.use_deterministic_algorithms(True)
    try:
        assert choice("H100 SXM", "2.11") == "flash"
    finally:
        torch.use_deterministic_algorithms(False)
    monkeypatch.setenv("TORCH_CUDNN_SDPA_DEPRIORITIZED", "1")
    assert choice("H100 SXM", "2.11") == "flash"


def test_2_5_1_left_cudnn_again():
    with pytest.raises(NotImplementedError, match="cuDNN"):
        choice("H100 SXM", "2.5.0")
    assert choice("H100 SXM", "2.5.1") == "flash"


def test_a_capability_is_needed_only_where_it_decides():
    assert choice("108x2048", dtype=torch.float32) == "efficient"
    assert choice("108x2048,8.0") == "flash"
    with pytest.raises(NotImplementedError, match=r"compute capability.*108x2048,8\.0"):
        choice("108x2048")


def test_the_corners_of_efficient_attention_that_releases_get_wrong():
    large = {"dtype": torch.float32, "shape": (65536, 1, 1, 4)}
    with pytest.raises(NotImplementedError, match="65535"):
        choice("A100", "2.15", **large)
    assert choice("A100", "2.16", **large) == "efficient"
    q, k = torch.ones(1, 2, 33, 4), torch.ones(1, 1, 33, 4).expand(1, 2, 33, 4)
    with sb.torch.replay("A100", 0, torch_version="2.14") as g:
        F.scaled_dot_product_attention(q, k, k, dropout_p=0.5)
    assert g.offset == 2180
    with (
        sb.torch.replay("A100", 0, torch_version="2.13"),
        pytest.raises(NotImplementedError, match="heads for queries"),
    ):
        F.scaled_dot_product_attention(q, k, k, dropout_p=0.5)


def test_the_installed_release_chooses_unless_one_is_named(monkeypatch):
    monkeypatch.setattr(torch, "__version__", type(torch.__version__)("2.16.0"))
    assert choice("H100 SXM", None, p=0.1) == "flash"
    with pytest.raises(NotImplementedError, match="cuDNN"):
        choice("H100 SXM", None, p=0.5)
    assert choice("H100 SXM", "2.10", p=0.5) == "flash"
