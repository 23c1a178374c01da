import torch

a = torch.cuda.FloatTensor(3, 4).normal_()
b = torch.Tensor(5).uniform_().type(torch.cuda.HalfTensor)
c = a.new(7).bernoulli_(0.5)
d = torch.zeros(6).type_as(b).uniform_()
e = a.type("torch.DoubleTensor").normal_()
torch.set_default_tensor_type(torch.cuda.FloatTensor)
f, g = torch.Tensor(9).normal_(), torch.randn(2)
torch.set_default_tensor_type(torch.FloatTensor)
facts = [t.type() for t in (a, b, c, d, e, f, g, torch.Tensor(1), torch.randn(1))]
