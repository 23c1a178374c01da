import torch
from torch import nn

with torch.device("cuda"):
    model = nn.Sequential(nn.Embedding(10, 8), nn.Linear(8, 8), nn.AlphaDropout(), nn.RReLU())
    y = model(torch.tensor([[1, 2, 3]]))
    on_host = torch.randn(3, device="cpu")
with torch.device("meta"):
    late = nn.Linear(30, 30)
late.to_empty(device="cuda").reset_parameters()
facts = y.device, on_host.tolist(), torch.randn_like(y, device="cpu").tolist()
