import torch
from torch import func
from torch.nn import functional as F

x, facts = torch.ones(3, 4, 5, 6, device="cuda"), []
for dropout in (F.dropout, F.dropout1d, F.alpha_dropout, lambda t, *a: F.dropout(t * 1, *a, True)):

    def loss(t, dropout=dropout):
        return dropout(t, 0.5, True).sum()

    for transformed in (
        func.vmap(func.grad(loss), randomness="different"),
        func.vmap(loss, randomness="same"),
        lambda t: func.grad(loss)(t[0]),
        lambda t: func.grad(loss)(t[0].cpu()),
    ):
        facts.append((transformed(x).device, torch.cuda.default_generators[0].get_offset()))
facts.append(func.jvp(torch.sin, (x,), (x,))[1].device)
