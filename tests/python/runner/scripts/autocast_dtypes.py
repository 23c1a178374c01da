import torch
from torch.nn import functional as F

calls = [
    *("x @ x", "F.linear(x, x)", "torch.addmm(w, x, w)", "torch.einsum('ij,jk', w, w)"),
    *("x.exp()", "x ** 2", "2 ** x", "x.rsqrt()", "x.tanh()", "x + w", "F.gelu(x)", "x.norm()"),
    *("x.sum()", "x.sum(dtype=torch.half)", "x.cumsum(0)", "x.softmax(0)", "x.mean()"),
    *("F.layer_norm(x, (8,))", "F.rms_norm(x, (8,))", "F.group_norm(x[None], 2)"),
    *("F.mse_loss(x, x)", "F.cross_entropy(x, i)", "F.cosine_similarity(x, x)"),
    *("torch.addcmul(x, x, x)", "torch.addcmul(x, x, w)", "x.index_put((i,), w)"),
    *("F.conv2d(w[None, None], w[None, None])", "F.interpolate(x[None, None], scale_factor=2)"),
    *("w.double() @ w.double()", "w.cpu() @ w.cpu()", "F.prelu(w, w[0])", "F.normalize(x)"),
]
facts = []
for mode in (torch.enable_grad, torch.inference_mode):
    for dtype in (torch.float16, torch.bfloat16):
        with mode(), torch.autocast("cuda", dtype):
            w = torch.rand(8, 8, device="cuda")
            x, i = w.to(dtype), torch.arange(8, device="cuda")
            names = {"torch": torch, "F": F, "w": w, "x": x, "i": i}
            facts += [(call, eval(call, names).dtype) for call in calls]
