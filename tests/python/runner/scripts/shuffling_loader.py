import torch
from torch.utils.data import DataLoader, RandomSampler, TensorDataset

data = TensorDataset(torch.randn(20, 6), torch.arange(20))
model = torch.nn.Sequential(torch.nn.Linear(6, 6), torch.nn.Dropout()).cuda()
facts = list(RandomSampler(data))
for workers in (0, 2):
    for x, labels in DataLoader(data, batch_size=8, shuffle=True, num_workers=workers):
        model(x.cuda(non_blocking=True))
        facts.append(labels.tolist())
