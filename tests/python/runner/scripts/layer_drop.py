import torch
from torch import nn

layers = [nn.Sequential(nn.Linear(8, 8), nn.Dropout(0.1)).cuda() for _ in range(8)]
x = torch.normal(0.0, 1.0, (24, 8)).cuda() + torch.randn(8, device="cpu").cuda()
facts = []
for layer in layers:
    facts.append(bool(torch.rand([]) < 0.5))
    x = x if facts[-1] else layer(x)
head = nn.Linear(8, 2).to(x.device)
head.reset_parameters()
