import torch
from torch.nn.utils.rnn import pad_sequence

x, seen = torch.ones(8, device="cuda"), []


class Pair(torch.autograd.Function):
    @staticmethod
    def forward(ctx, t):
        return t * 1, t * 2

    @staticmethod
    def backward(ctx, used, unused):
        seen.append(unused)
        return used


padded = pad_sequence([torch.ones(8), torch.ones(3)])
padded[0] = x[:2]
seen += [padded, pad_sequence([x, x[:3]])]
Pair.apply(x.clone().requires_grad_())[0].sum().backward()
number = torch.tensor(2.0, requires_grad=True)
scale = number.exp()
scale.register_hook(seen.append)
(scale * x).sum().backward()
on_card, given = x[0].clone().requires_grad_(), x[0].clone()
seen += [number.grad, *torch.autograd.grad(number + on_card, (number, on_card), given), given]
moved = torch.nn.LazyLinear(3).cuda()
seen.append(moved(x))
moved.bias.register_hook(seen.append)
moved.cpu()(torch.ones(8)).sum().backward()
facts = [torch.rand_like(tensor).device for tensor in seen]
