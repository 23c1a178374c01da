import torch
from torch.nn import functional as F

x, facts = torch.rand(2, 4, 16, 8, device="cuda"), []
with torch.autocast("cpu"):
    facts += [torch.nn.Linear(8, 8).cuda()(x).dtype, torch.nn.Linear(8, 8)(x.cpu()).dtype]
facts += [t.dtype for t in torch.ops.aten.native_layer_norm(x.half(), [8], None, None, 1e-5)]
facts += [torch.fft.rfft(x.half()).dtype, torch.fft.irfft(torch.fft.rfft(x.half())).dtype]
facts += [torch.mm(x[0, 0].half(), x[0, 0].half().T, out_dtype=torch.float32).dtype]
calls = [lambda t: F.pad(t, (1, 2, 1, 2), "reflect")]
for p in (0.0, 0.1):
    calls.append(lambda t, p=p: F.scaled_dot_product_attention(t, t * 2, t * 3, dropout_p=p))
    calls.append(lambda t, p=p: F.scaled_dot_product_attention(t.detach(), t, t.detach(), None, p))
    calls.append(lambda t, p=p: F.scaled_dot_product_attention(t, t.detach(), t.detach(), None, p))
    calls.append(lambda t, p=p: F.scaled_dot_product_attention(t.detach(), t.detach(), t, None, p))
for dtype in (torch.float32, torch.float16, torch.float64):
    for order in ((0, 1, 2, 3), (0, 2, 1, 3), (2, 0, 1, 3), (0, 2, 3, 1)):
        inverse = sorted(range(4), key=order.__getitem__)
        for i, call in enumerate(calls):
            t = x.to(dtype).permute(order).contiguous().permute(inverse).requires_grad_()
            y = call(t)
            (gradient,) = torch.autograd.grad(y, t, torch.ones_like(y))
            facts.append((dtype, order, i, gradient.stride()))
