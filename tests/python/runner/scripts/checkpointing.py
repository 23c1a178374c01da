import torch
from torch import nn
from torch.utils.checkpoint import checkpoint

blocks = [nn.TransformerEncoderLayer(16, 2, 32, device="cuda") for _ in range(2)]
facts = []
for reentrant in (False, True):
    x = torch.randn(7, 3, 16, device="cuda", requires_grad=True)
    for block in blocks:
        x = checkpoint(block, x, use_reentrant=reentrant)
    facts.append(torch.cuda.get_rng_state().tolist())
    x.sum().backward()
