import torch

aten, comm = torch.ops.aten, torch.nn.parallel.comm
x, h, index = torch.rand(2, 2, device="cuda"), torch.ones(2, 2), torch.tensor([0])
calls = """
    torch.linspace(x[0, 0], 1, 3); h.index_fill(0, index, x[0, 0]); h.masked_fill(h > 0, x[0, 0])
    torch.slice_scatter(h, x); aten._to_copy(x, device=torch.device("cpu")); x[index]
    h[index.cuda()]; aten.randn_like(x, device=torch.device("cpu")); aten.randn_like.default(x)
    x + h[0, 0]; torch.from_dlpack(torch.utils.dlpack.to_dlpack(x)); torch.from_dlpack(x); x + h
    h + x[0, 0]; torch.nn.Linear(2, 2)(x); torch.nn.Embedding(2, 2).cuda()(index)
    torch.cat([x, h]); h.add_(x); torch.nn.functional.mse_loss(x, h); torch.nn.LayerNorm(2)(x)
    x.clone().copy_(h); x.gather(0, index[None]); torch.where(h > 0, x, x)
    torch.add(x, x, out=h.clone()); torch._foreach_add([x], [h])[0]; x.untyped_storage()
    x.untyped_storage().clone(); x.untyped_storage().cpu(); h.untyped_storage()
    torch.UntypedStorage(4, device="cuda"); torch.FloatTensor(2).add_(x[0])
    comm.gather([x, x], out=h.repeat(2, 1))
    h.clone().index_put_((index,), x[0, 0]); aten.to.device(x, h.device, x.dtype); moved(x)
    torch.nested.as_nested_tensor([x, x], device="cpu"); torch.range(0, 3, device="cuda")
    torch.nn.CTCLoss()(x[:, None], index[None].cuda() + 1, index + 2, index + 1)
"""


@torch.library.custom_op("scripts::moved", mutates_args=())
def moved(t: torch.Tensor) -> torch.Tensor:
    return t.cpu()


facts = []
for call in calls.strip().replace("\n", ";").split(";"):
    try:
        facts.append((call, eval(call.strip()).device))
    except RuntimeError as error:
        facts.append((call, "device" in str(error) or "cpu" in str(error)))
kinds = torch.FloatTensor, torch.cuda.FloatTensor, torch.cuda.LongTensor
facts += [isinstance(t, kind) for t in (x, h) for kind in kinds]
torch.set_default_tensor_type("torch.cuda.FloatTensor")
facts += [torch.normal(0.0, 1.0, (4,)).device, torch.tensor([1.0]).device]
torch.set_default_tensor_type("torch.FloatTensor")
