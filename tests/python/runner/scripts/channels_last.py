import torch
from torch import nn

layers = [
    *(nn.Conv2d(3, 8, 3), nn.BatchNorm2d(8), nn.ReLU(), nn.Dropout(0.2), nn.MaxPool2d(2)),
    *(nn.GroupNorm(2, 8), nn.Dropout(0.1), nn.Conv2d(8, 16, 3, padding=1), nn.Dropout2d(0.3)),
    *(nn.PixelShuffle(2), nn.Dropout(0.1, inplace=True), nn.Flatten(), nn.Linear(784, 10)),
]
model = nn.Sequential(*layers).to("cuda", memory_format=torch.channels_last)
x = torch.rand(4, 3, 16, 16).to("cuda", memory_format=torch.channels_last)
facts = []
for layer in model:
    x = layer(x)
    facts.append(x.stride())
x.sum().backward()
