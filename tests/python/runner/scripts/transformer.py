import torch
from torch import nn

model = nn.Transformer(32, 4, 2, 1, 64, batch_first=True).cuda()
optimizer = torch.optim.AdamW(model.parameters())
causal = nn.Transformer.generate_square_subsequent_mask(9, device="cuda")
for _ in range(2):
    source, target = torch.randn(3, 13, 32).cuda(), torch.randn(3, 9, 32, device="cuda")
    y = model(source, target, tgt_mask=causal, tgt_is_causal=True)
    y.square().mean().backward()
    optimizer.step()
    optimizer.zero_grad()
facts = y.device, y.dtype, y.stride()
