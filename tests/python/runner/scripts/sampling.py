import torch
from torch import distributions

logits = torch.zeros(4, 300, device="cuda")
with torch.inference_mode():
    torch.multinomial(logits.softmax(-1), 1)
    torch.multinomial(logits.softmax(-1), 5, replacement=True)
    torch.nn.functional.gumbel_softmax(logits, hard=True)
    torch.nn.functional.dropout(logits, 0.5)
    with torch.autocast("cuda"):
        q = (logits @ logits.T).expand(1, 2, 4, 4).repeat(1, 1, 2, 2)
        facts = torch.nn.functional.scaled_dot_product_attention(q, q, q, dropout_p=0.1).dtype
distributions.Categorical(logits=logits, validate_args=False).sample()
distributions.Normal(logits, 1.0, validate_args=False).rsample()
distributions.Exponential(logits + 1, validate_args=False).sample()
torch.poisson(logits + 3)
torch.binomial(logits.abs() * 50, logits.sigmoid())
torch._sample_dirichlet(logits.abs() + 1)
