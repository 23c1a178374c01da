import torch
from torch import nn

layer = nn.TransformerEncoderLayer(64, 2, 128, batch_first=True, norm_first=True)
model = nn.Sequential(nn.Embedding(50, 64), nn.Dropout(0.1), layer, nn.Linear(64, 50)).to("cuda")
facts = []
for dtype in (torch.float16, torch.bfloat16):
    tokens = torch.randint(50, (4, 24), device="cuda")
    with torch.autocast("cuda", dtype):
        logits = model(tokens)
        loss = nn.functional.cross_entropy(logits.flatten(0, 1), tokens.flatten())
    loss.backward()
    facts += [logits.dtype, loss.dtype, layer.linear1.weight.grad.device]
