import torch
from torch import nn
from torch.nn.utils import rnn

with torch.backends.cudnn.flags(enabled=False):
    model = nn.GRU(4, 6, num_layers=3, dropout=0.2).cuda()
    padded = rnn.pad_sequence([torch.randn(n, 4, device="cuda") for n in (5, 3, 2)])
    packed = rnn.pack_padded_sequence(nn.functional.dropout(padded), [5, 3, 2])
    y, lengths = rnn.pad_packed_sequence(model(packed)[0])
    nn.functional.dropout(y).sum().backward()
facts = padded.device, packed.batch_sizes.device, y.device, lengths.device
