import torch
from torch._subclasses import FakeTensorMode
from torch.fx.experimental.proxy_tensor import make_fx


def noisy(x):
    return torch.nn.functional.dropout(x) + torch.randn(4, device=x.device)


x = torch.ones(4, device="cuda")
facts = [make_fx(noisy)(x)(x).device, torch.cuda.default_generators[0].get_offset()]
with FakeTensorMode() as mode:
    fakes = (
        noisy(mode.from_tensor(x)),
        torch.randn(3, device="cuda") + 1,
        torch.ones(2).cuda().cpu(),
    )
    facts += [fake.device for fake in fakes]
