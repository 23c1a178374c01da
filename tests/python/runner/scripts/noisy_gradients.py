import threading

import torch

weight = torch.randn(2000, requires_grad=True)
on_card = torch.randn(2000, device="cuda", requires_grad=True)
on_card.register_hook(lambda gradient: gradient + torch.randn_like(gradient))
(weight.cuda() * on_card.sgn()).sum().cpu().backward()
for parameter in (weight, on_card):
    parameter.data += torch.randn_like(parameter.grad)
thread = threading.Thread(target=lambda: torch.rand_like(on_card * 2))
thread.start()
thread.join()
facts = weight.grad.device, on_card.grad.device
