"""The starting noise that a diffusers pipeline draws on a named GPU, on any machine.

python examples/diffusion_noise.py --gpu "RTX 4090" --seed 42
"""

import argparse
import hashlib

import torch
from diffusers.utils.torch_utils import randn_tensor

import samebits.torch


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--gpu", default="A100")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()

    # In place of torch.Generator("cuda").manual_seed(seed). A pipeline hands it to randn_tensor.
    generator = samebits.torch.generator(options.seed, options.gpu)
    latents = randn_tensor((1, 16, 128, 128), generator=generator, dtype=torch.float16)

    print("first values:", " ".join(f"{value:.3f}" for value in latents.flatten()[:4].tolist()))
    print("sha256:", hashlib.sha256(latents.numpy().tobytes()).hexdigest())
    print("offset:", generator.get_offset())


if __name__ == "__main__":
    main()
