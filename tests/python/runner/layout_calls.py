"""Calls whose result CUDA lays out in another way than the CPU. As a script, it prints strides."""

import json
from functools import partial

import torch
import torch.nn.functional as F

LINE, IMAGE, VOLUME = (2, 4, 6), (2, 4, 6, 8), (2, 4, 4, 6, 8)
#: Strides of axes of size 1 still decide the format of a later convolution.
GRAY = (2, 1, 6, 8)
LAYOUTS = {
    "row-major": lambda x: x,
    "channels last": lambda x: reordered(x, 1, -1),
    "transposed": lambda x: reordered(x, -2, -1),
    "batch second": lambda x: reordered(x, 0, 1),
}


def reordered(x, axis, place):
    return x.movedim(axis, place).clone(memory_format=torch.contiguous_format).movedim(place, axis)


def values(shape, device, dtype):
    """Not random, so that they are the same on each device."""
    count = torch.Size(shape).numel()
    return torch.arange(count).square().sin().view(shape).to(device, dtype)


def like(x, *shape, dtype=None):
    return values(shape, x.device, dtype or x.dtype)


def convolution(x, weight_layout="row-major", groups=1, transposed=False, **options):
    weight = like(x, 4, (4 if transposed else x.shape[1]) // groups, *[3] * (x.dim() - 2))
    run = getattr(F, f"conv{'_transpose' * transposed}{x.dim() - 2}d")
    return run(x, LAYOUTS[weight_layout](weight), groups=groups, **options)


def without_cudnn(call, x):
    with torch.backends.cudnn.flags(enabled=False):
        return call(x)


def batch_norm(x, training=True, affine=True):
    mean, variance, weight, bias = (like(x, x.shape[1], dtype=torch.float32) + 2 for _ in range(4))
    return F.batch_norm(x, mean, variance, *([weight, bias] if affine else []), training=training)


def group_norm(x):
    return F.group_norm(x, 1, like(x, x.shape[1]) + 2, like(x, x.shape[1]))


def pad(x, mode):
    return F.pad(x, (1, 2) * (x.dim() - 2), mode)


def unpool(x):
    places = 4 * torch.arange(x.shape[2] * x.shape[3]).view(x.shape[2:])
    return F.max_unpool2d(x, places.to(x.device).expand(x.shape).contiguous(), 2)


def attention(x, **options):
    return F.scaled_dot_product_attention(x, x, x, **options)


def by_token(x):
    return attention(reordered(x, 1, 2))


def masked(x):
    return attention(x, attn_mask=like(x, x.shape[2], x.shape[2]))


ALL = [LINE, IMAGE, VOLUME]
SINGLE, HALF, BRAIN, DOUBLE = torch.float32, torch.float16, torch.bfloat16, torch.float64

# A name, a call, its input's shapes and its dtypes. The tracer cannot follow bfloat16 convolutions.
CALLS = [
    ("convolution", convolution, [*ALL, GRAY], [SINGLE, HALF, DOUBLE]),
    ("weight", partial(convolution, weight_layout="channels last"), ALL, [SINGLE, HALF, DOUBLE]),
    ("depthwise", partial(convolution, groups=4), ALL, [SINGLE, HALF]),
    ("transposed", partial(convolution, transposed=True, stride=2), ALL, [SINGLE, HALF]),
    (
        "output padding",
        partial(convolution, transposed=True, dilation=2, output_padding=1),
        [IMAGE],
        [SINGLE],
    ),
    ("convolution without cuDNN", partial(without_cudnn, convolution), ALL, [SINGLE]),
    ("batch norm", batch_norm, [(6, 4), *ALL, GRAY], [SINGLE, HALF, BRAIN]),
    ("batch norm, evaluating", partial(batch_norm, training=False), ALL, [SINGLE, BRAIN]),
    ("batch norm, no weight", partial(batch_norm, affine=False), ALL, [SINGLE]),
    ("batch norm without cuDNN", partial(without_cudnn, batch_norm), ALL, [SINGLE]),
    ("group norm", group_norm, [*ALL, GRAY], [SINGLE, BRAIN]),
    ("after group norm", lambda x: convolution(group_norm(x)), [IMAGE, GRAY], [SINGLE]),
    ("logsigmoid", F.logsigmoid, [LINE, IMAGE], [SINGLE]),
    ("reflect", partial(pad, mode="reflect"), ALL, [SINGLE]),
    ("replicate", partial(pad, mode="replicate"), ALL, [SINGLE]),
    ("pixel shuffle", lambda x: F.pixel_shuffle(x, 2), [IMAGE, (2, 8, 3, 5)], [SINGLE]),
    ("pixel unshuffle", lambda x: F.pixel_unshuffle(x, 2), [IMAGE, GRAY], [SINGLE]),
    ("channel shuffle", lambda x: F.channel_shuffle(reordered(x, 1, -1), 2), [IMAGE], [SINGLE]),
    ("its kernel", lambda x: F.native_channel_shuffle(reordered(x, 1, -1), 2), [IMAGE], [HALF]),
    ("unpool", lambda x: unpool(reordered(x, 1, -1)), [IMAGE], [SINGLE]),
    ("max pool", lambda x: F.max_pool1d(x, 2), [LINE], [SINGLE]),
    ("roll", lambda x: x.roll((1, 2), (1, 2)), ALL, [SINGLE]),
    ("fft", lambda x: torch.fft.fftn(torch.complex(x, x)), ALL, [SINGLE]),
    ("fft of real", torch.fft.rfftn, [(6, 4), *ALL], [SINGLE]),
    ("fft of real, two axes", lambda x: torch.fft.fftn(x, dim=(1, 2)), ALL, [SINGLE]),
    ("fft to real", lambda x: torch.fft.irfftn(torch.complex(x, x)), ALL, [SINGLE]),
    ("fft to real, one axis", lambda x: torch.fft.irfft(torch.complex(x, x)), ALL, [SINGLE]),
    ("svd", lambda x: torch.linalg.svd(x).Vh, [(2, 4, 4)], [SINGLE]),
    ("nonzero", lambda x: torch.nonzero_static(x, size=3), [LINE], [torch.int64]),
    ("attention", attention, [IMAGE, (2, 3, 5, 12)], [SINGLE, HALF, DOUBLE]),
    ("attention by token", by_token, [IMAGE], [SINGLE, HALF, DOUBLE]),
    ("attention with a mask", masked, [IMAGE], [HALF]),
]


def cases():
    """Gives a name, a call, and a function that makes its input on a device."""
    for name, call, shapes, dtypes in CALLS:
        for shape in shapes:
            for dtype in dtypes:
                for layout, lay_out in LAYOUTS.items():

                    def make(device, shape=shape, dtype=dtype, lay_out=lay_out):
                        return lay_out(values(shape, device, dtype))

                    yield f"{name}: {shape}, {dtype}, {layout}", call, make


if __name__ == "__main__":
    print(json.dumps({name: call(make("cuda")).stride() for name, call, make in cases()}))
