// `make generate` wrote this file. Edit its source, and not the file.

/// torch.randn or torch.normal, as a CPU draws it.
Tensor normal(const Shape& shape, const NormalOptions& options = {});
/// Tensor.normal_ on a tensor that is not contiguous, as a CPU draws it.
///
/// PyTorch draws that by another method, and in the order of its memory. Give the shape with its
/// axes in that order.
Tensor strided_normal(const Shape& shape, const NormalOptions& options = {});
/// torch.rand or Tensor.uniform_, as a CPU draws it.
Tensor uniform(const Shape& shape, const UniformOptions& options = {});
/// torch.randint, as a CPU draws it.
Tensor randint(const Shape& shape, std::optional<int64_t> low, std::optional<int64_t> high,
               const RandintOptions& options = {});
/// Tensor.bernoulli_, as a CPU draws it.
Tensor bernoulli(const Shape& shape, const Operand& p, const BernoulliOptions& options = {});
/// torch.randperm, as a CPU draws it.
Tensor randperm(int64_t n, const RandpermOptions& options = {});
/// torch.nn.functional.dropout with a packed mask, as a CPU draws it.
DropoutResult dropout(const Tensor& x, double p, const DropoutOptions& options = {});
/// Tensor.exponential_, as a CPU draws it.
Tensor exponential(const Shape& shape, const ExponentialOptions& options = {});
/// torch.multinomial, as a CPU draws it.
Tensor multinomial(const Tensor& weights, const MultinomialOptions& options = {});
