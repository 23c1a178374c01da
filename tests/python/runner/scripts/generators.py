import copy
import pickle

import torch

x = torch.empty(5000, device="cuda")
own = torch.Generator(x.device).manual_seed(42)
torch.randn(4, generator=own, device=x.device)
x.uniform_(generator=own)
torch.randperm(100, generator=own, device="cuda")
x.normal_(generator=torch.cuda.default_generators[0])
saved = torch.get_rng_state()
torch.randn(3, device="cuda")
torch.set_rng_state(saved)
with torch.random.fork_rng():
    torch.rand_like(x)
twins = copy.deepcopy(own), pickle.loads(pickle.dumps(own)), own.clone_state()
facts = [(g.device, g.get_state().tolist()) for g in (own, *twins, torch.Generator("cuda"))]
facts += [torch.randn(2, generator=torch.Generator().manual_seed(1)).tolist()]
