"""Arrays of every kind, in and out."""

import array
import ctypes

import ml_dtypes
import numpy as np
import pytest
import torch
from support import FLOATS, assert_same_bits, ramp

import samebits as sb


class OnlyDlpack:
    def __init__(self, source):
        self.source = source

    def __dlpack__(self, **options):
        return self.source.__dlpack__(**options)

    def __dlpack_device__(self):
        return self.source.__dlpack_device__()


class ClaimsCuda:
    """Host memory whose DLPack capsule says cuda:0. It must never reach a kernel."""

    def __init__(self, source):
        self.source, self.streams = source, []

    def __dlpack__(self, stream=None):
        self.streams.append(stream)
        capsule = self.source.__dlpack__()
        prototype = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)
        tensor = prototype(("PyCapsule_GetPointer", ctypes.pythonapi))(capsule, b"dltensor")
        ctypes.c_int32.from_address(tensor + ctypes.sizeof(ctypes.c_void_p)).value = 2
        return capsule

    def __dlpack_device__(self):
        return 2, 0


def dropped(x, **options):
    return sb.dropout(x, 0.3, seed=1, **options)[0]


def as_numpy(tensor, dtype):
    return tensor.cpu().contiguous().view(torch.uint8).numpy().view(dtype)


def test_every_kind_of_input():
    x = ramp(30)
    record = np.zeros(30, [("flag", "u1"), ("x", "f4")])
    record["x"] = x
    kinds = [
        x.tolist(),
        array.array("f", x),
        memoryview(x),
        OnlyDlpack(x),
        x.astype(">f4"),
        record["x"],
    ]
    for kind in kinds:
        assert_same_bits(dropped(kind), dropped(x))
    brain = OnlyDlpack(torch.from_numpy(x).bfloat16())
    assert_same_bits(dropped(brain), dropped(x.astype("bfloat16")))


def test_every_kind_of_out():
    expected = sb.normal(6, seed=0)
    memory = array.array("f", bytes(24))
    wrapped = OnlyDlpack(np.zeros(6, np.float32))
    assert sb.normal(6, seed=0, out=memory) is memory
    assert sb.normal(6, seed=0, out=wrapped) is wrapped
    assert memory.tolist() == wrapped.source.tolist() == expected.tolist()


def test_interleaved_views_do_not_overlap():
    pairs = ramp((50, 2))
    assert_same_bits(dropped(pairs[:, 0], out=pairs[:, 1]), dropped(ramp((50, 2))[:, 0]))

    long = ramp(2_000_000)
    expected = dropped(long[:1_000_000:2], gpu="T4")
    assert_same_bits(dropped(long[:1_000_000:2], gpu="T4", out=long[1::4]), expected)


@pytest.mark.parametrize("dtype", FLOATS)
def test_pytorch_in_gives_pytorch_out(dtype):
    x = sb.normal((9, 8), seed=0, dtype=getattr(torch, dtype))
    expected = sb.normal((9, 8), seed=0, dtype=np.dtype(dtype))
    assert_same_bits(as_numpy(x, dtype), expected)
    y, mask = sb.dropout(x.T[1:], 0.3, seed=1)
    assert (y.dtype, mask.dtype) == (x.dtype, torch.uint8)
    assert_same_bits(as_numpy(y, dtype), dropped(expected.T[1:]))
    assert sb.unpack_mask(mask, y.shape).dtype == torch.bool


def test_a_lazily_negated_tensor_is_read_by_value():
    x = torch.complex(torch.zeros(8), torch.arange(8.0)).conj().imag
    y = sb.dropout(x, 0.5, seed=0, storage_offset=0)[0]
    assert_same_bits(y.numpy(), sb.dropout(-np.arange(8, dtype=np.float32), 0.5, seed=0)[0])


def test_autograd_notices_a_pytorch_out():
    weight, x = torch.ones(4, requires_grad=True), torch.ones(4)
    loss = (weight * x).sum()
    assert sb.normal(4, seed=0, out=x) is x
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        loss.backward()


def test_dtypes_and_shapes_in_any_spelling():
    assert sb.normal(np.int32(2), seed=np.uint64(1), dtype=ml_dtypes.bfloat16).dtype == "bfloat16"
    assert sb.normal(torch.Size([2, 1]), seed=0, dtype=float).dtype == np.float64
    assert sb.normal(np.array([2, 3]), seed=0, torch_version="2.10.0+cu128").shape == (2, 3)
    assert sb.normal(torch.tensor([1, 2]), seed=0).shape == (1, 2)
    assert sb.normal(np.array(3), seed=0).shape == (3,)
    assert sb.normal((), seed=0).shape == ()


def test_a_result_is_the_callers_own():
    y = sb.normal(4, seed=0)[1:]
    y += 1
    assert_same_bits(y, sb.normal(4, seed=0)[1:] + 1)


def test_mixed_devices_are_refused():
    x = ClaimsCuda(ramp(4))
    with pytest.raises(ValueError, match="dropout: out is on cpu, but x is on cuda:0"):
        dropped(x, out=ramp(4))
    assert x.streams == [1]


def test_cuda_arrays_of_an_unknown_framework():
    x = ClaimsCuda(ramp(4))
    with pytest.raises(TypeError, match="cannot allocate a CUDA result beside a ClaimsCuda"):
        dropped(x)
    x.__cuda_array_interface__ = {"data": (0, True)}
    with pytest.raises(ValueError, match="normal: out is read-only"):
        sb.normal(4, seed=0, out=x)


@pytest.mark.skipif(sb._core.cuda_device_count() > 0, reason="there is a GPU")
def test_cuda_without_a_gpu_is_an_error():
    message = "CUDA failed" if sb.build_info()["cuda"] else "no CUDA back end"
    with pytest.raises(RuntimeError, match=f"normal: .*{message}"):
        sb.normal(4, seed=0, out=ClaimsCuda(ramp(4)))


@pytest.mark.gpu
@pytest.mark.parametrize("dtype", FLOATS)
def test_cuda_tensors_run_on_the_current_stream(dtype):
    options = {"seed": 1, "gpu": "T4", "dtype": dtype}
    with torch.cuda.stream(torch.cuda.Stream()):
        x = torch.empty(3000, 1000, dtype=getattr(torch, dtype), device="cuda")
        # On any other stream, our kernel would finish before this zero_ and lose to it.
        torch.cuda._sleep(200_000_000)
        y, mask = sb.dropout(sb.normal(x.shape, **options, out=x.zero_()), 0.3, seed=1, gpu="T4")
        assert y.device == mask.device == x.device
        assert_same_bits(as_numpy(y, dtype), dropped(sb.normal(x.shape, **options), gpu="T4"))


@pytest.mark.gpu
def test_lists_join_a_cuda_tensor():
    x = torch.linspace(-1, 4, 999, device="cuda")
    assert torch.equal(sb.bucketize(x, [0, 1, 2]), torch.bucketize(x, x.new_tensor([0, 1, 2])))
