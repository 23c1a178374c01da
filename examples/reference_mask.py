"""Check a new back end against CUDA with dropout left on, by giving it the GPU's own mask.

python examples/reference_mask.py
"""

import numpy as np
import torch

import samebits as sb

P = 0.1


def new_back_end(x: np.ndarray, kept: np.ndarray) -> np.ndarray:
    """The port under test: ReLU, then dropout with a mask that it is given."""
    return np.maximum(x, 0) * kept * (np.float32(1) / np.float32(1 - P))


def main() -> None:
    model = torch.nn.Sequential(torch.nn.ReLU(), torch.nn.Dropout(P))
    with sb.torch.replay("H100 SXM", seed=0) as stream:
        x = torch.randn(8, 512, 768)
        offset = stream.offset
        reference = model(x).numpy()

    # A mask depends on the shape and dtype but not the values, so the port needs no PyTorch.
    ones = np.ones(x.shape, np.float32)
    _, packed = sb.dropout(ones, P, seed=0, offset=offset, gpu="H100 SXM")
    kept = sb.unpack_mask(packed, ones.shape)

    result = new_back_end(x.numpy(), kept)
    differing = np.count_nonzero(result.view(np.uint32) != reference.view(np.uint32))
    print(f"kept {np.count_nonzero(kept)} of {kept.size} elements; {differing} differ")
    raise SystemExit(1 if differing else 0)


if __name__ == "__main__":
    main()
