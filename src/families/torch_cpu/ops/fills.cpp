// The operators that fill a shape with one distribution.

#include "families/torch_common/layouts.hpp"
#include "families/torch_cpu/generated/bodies.hpp"

namespace samebits::detail::torch_cpu {
namespace {

template <class Options>
Tensor fill_shape(GeneratorLease& lease, const AnyDistribution& distribution, const Shape& shape,
                  const Options& options) {
  CpuOnlyCall call(options.execution);
  shape.count();
  const Box box = resolve(options.region, shape);
  Tensor y = call.output(options.out, box.shape, options.dtype);
  check_fill_order(call, shape, y);
  fill(lease.engine(), distribution, {shape, box, y});
  return y;
}

/// `for_strided_out` is the function to recommend for a PyTorch tensor that is not contiguous.
Tensor fill_normal(GeneratorLease& lease, const Shape& shape, const NormalOptions& options,
                   bool in_blocks, std::string_view for_strided_out) {
  const DType dtype = options.dtype;
  CpuOnlyCall call(options.execution);
  const NormalArguments given(call, shape, options);
  const Box box = resolve(options.region, shape);
  Tensor y = call.output(options.out, box.shape, dtype);
  const Machine& machine = lease.machine();
  if (const std::optional<TorchTensor> strided = TorchTensor::if_strided(call, "out", y)) {
    // PyTorch draws in blocks only for a contiguous tensor. A region's gaps do not count.
    const bool has_gaps = in_blocks && y.shape() == shape && !strided->is_dense();
    if (has_gaps || strided->reorders(strided->memory_order()))
      strided->refuse_as_out(shape, strided->memory_order(), given.tensor_names(), for_strided_out);
  }
  const double shift = given.in_steps() ? machine.scalar(dtype, given.mean.number) : 0;
  if (in_blocks) {
    fill_in_blocks(lease.engine(),
                   BlockNormal::of(machine, dtype, given.fill_mean(), given.fill_std()),
                   {shape, box, y});
  } else {
    fill_in_pairs(lease.state(),
                  PairNormal::of(machine, dtype, given.fill_mean(), given.fill_std()),
                  {shape, box, y});
  }
  if (!given.in_steps()) return y;
  const auto [mean, std] = given.steps(shape, options.region, shift);
  call.run(ApplyMoments{mean, std, y});
  return y;
}

}  // namespace

Tensor draw_normal(GeneratorLease& lease, const Shape& shape, const NormalOptions& options) {
  return fill_normal(lease, shape, options, shape.count() >= BlockNormal::kBlock, "strided_normal");
}

Tensor draw_strided_normal(GeneratorLease& lease, const Shape& shape,
                           const NormalOptions& options) {
  return fill_normal(lease, shape, options, false, "");
}

Tensor draw_uniform(GeneratorLease& lease, const Shape& shape, const UniformOptions& options) {
  const Uniform uniform = Uniform::of(lease.machine(), options.dtype, options.low, options.high);
  return fill_shape(lease, uniform, shape, options);
}

Tensor draw_randint(GeneratorLease& lease, const Shape& shape, std::optional<int64_t> low,
                    std::optional<int64_t> high, const RandintOptions& options) {
  const Randint randint = Randint::of(lease.machine(), options.dtype, low, high);
  return fill_shape(lease, randint, shape, options);
}

Tensor draw_exponential(GeneratorLease& lease, const Shape& shape,
                        const ExponentialOptions& options) {
  const Exponential exponential = Exponential::of(lease.machine(), options.dtype, options.rate);
  return fill_shape(lease, exponential, shape, options);
}

Tensor draw_bernoulli(GeneratorLease& lease, const Shape& shape, const Operand& p,
                      const BernoulliOptions& options) {
  check_dtype("dtype", options.dtype, kResultTypes);
  shape.count();
  CpuOnlyCall call(options.execution);
  const auto [chances, chance] = read_operand(call, "p", p, shape);
  chances.defined() ? call.check_range("p", chances, 0, 1, "in [0, 1]") : check_probability(chance);
  const Box box = resolve(options.region, shape);
  Tensor y = call.output(options.out, box.shape, options.dtype);
  if (!chances.defined()) {
    // MKL's fill is row-major in any layout.
    if (!y.is_contiguous() && !lease.machine().has_mkl()) check_fill_order(call, shape, y);
    fill_bernoulli(lease.engine(), lease.machine(), chance, options.dtype, {shape, box, y});
    return y;
  }
  check_fill_order(call, shape, y, {"p"});
  const Tensor local_p = operand_in_region(chances, shape, options.region);
  check_overlap(y, "p", local_p, InPlace::Allowed);
  const DType arithmetic = local_p.dtype() == DType::Float64 ? DType::Float64 : DType::Float32;
  const Tensor uniforms = call.scratch(box.shape, arithmetic);
  fill(lease.engine(), Uniform::of(lease.machine(), arithmetic, 0, 1), {shape, box, uniforms});
  compare_with_chances(uniforms, local_p, y);
  return y;
}

Tensor draw_randperm(GeneratorLease& lease, int64_t n, const RandpermOptions& options) {
  constexpr int64_t kLong = UINT32_MAX / 20;
  check_dtype("dtype", options.dtype, kPermutationTypes);
  check_permutation_count(n, options.dtype);
  CpuOnlyCall call(options.execution);
  Tensor y = call.output(options.out, {n}, options.dtype);
  const Tensor shuffled = options.out.defined() ? call.scratch({n}, options.dtype) : y;
  {
    const Interruptible interruptible;
    permute(lease.engine(), n >= kLong && lease.machine().release.follows("cpu_long_randperm"),
            shuffled);
  }
  if (options.out.defined()) copy(shuffled, y);
  return y;
}

}  // namespace samebits::detail::torch_cpu
