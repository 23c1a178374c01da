// The operators that fill a shape with one distribution.

#include "ops/torch_cpu/functions.hpp"

namespace samebits::detail::cpu_stream {
namespace {

Tensor normal(Turn& turn, const Shape& shape, const NormalOptions& options, bool in_blocks) {
  const DType dtype = options.dtype;
  HostCall call(options.execution);
  const NormalArguments given(call, shape, options);
  const Box box = resolve(options.region, shape);
  Tensor y = call.output(options.out, box.shape, dtype);
  const Machine& machine = turn.machine();
  const double shift = given.in_steps() ? machine.scalar(dtype, given.mean.number) : 0;
  if (in_blocks) {
    fill_in_blocks(turn.engine(),
                   BlockNormal::of(machine, dtype, given.fill_mean(), given.fill_std()),
                   {shape, box, y});
  } else {
    fill_in_pairs(turn.state(), PairNormal::of(machine, dtype, given.fill_mean(), given.fill_std()),
                  {shape, box, y});
  }
  if (!given.in_steps()) return y;
  const auto [mean, std] = given.steps(shape, options.region, shift);
  call.backend().apply_moments(mean, std, y);
  return y;
}

}  // namespace

Tensor draw_normal(Turn& turn, const Shape& shape, const NormalOptions& options) {
  return normal(turn, shape, options, shape.count() >= BlockNormal::kBlock);
}

Tensor draw_strided_normal(Turn& turn, const Shape& shape, const NormalOptions& options) {
  return normal(turn, shape, options, false);
}

Tensor draw_uniform(Turn& turn, const Shape& shape, const UniformOptions& options) {
  const Uniform uniform = Uniform::of(turn.machine(), options.dtype, options.low, options.high);
  return HostCall(options.execution).fill(turn, uniform, shape, options);
}

Tensor draw_randint(Turn& turn, const Shape& shape, std::optional<int64_t> low,
                    std::optional<int64_t> high, const RandintOptions& options) {
  const Randint randint = Randint::of(turn.machine(), options.dtype, low, high);
  return HostCall(options.execution).fill(turn, randint, shape, options);
}

Tensor draw_exponential(Turn& turn, const Shape& shape, const ExponentialOptions& options) {
  const Exponential exponential = Exponential::of(turn.machine(), options.dtype, options.rate);
  return HostCall(options.execution).fill(turn, exponential, shape, options);
}

void fill_bernoulli(Turn& turn, double p, DType dtype, const Target& target) {
  if (turn.machine().has_mkl()) return fill_as_mkl(turn.engine(), p, dtype, target);
  fill(turn.engine(), Bernoulli::of(turn.machine(), dtype, p), target);
}

Tensor draw_bernoulli(Turn& turn, const Shape& shape, const Operand& p,
                      const BernoulliOptions& options) {
  check_dtype("dtype", options.dtype, kResultTypes);
  shape.count();
  HostCall call(options.execution);
  const auto [chances, chance] = read_operand(call, "p", p, shape);
  chances.defined() ? call.check_range("p", chances, 0, 1, "in [0, 1]") : check_probability(chance);
  const Box box = resolve(options.region, shape);
  Tensor y = call.output(options.out, box.shape, options.dtype);
  if (!chances.defined()) {
    fill_bernoulli(turn, chance, options.dtype, {shape, box, y});
    return y;
  }
  const Tensor part = operand_part(chances, shape, options.region);
  check_overlap(y, "p", part, InPlace::Allowed);
  const DType arithmetic = part.dtype() == DType::Float64 ? DType::Float64 : DType::Float32;
  const Tensor uniforms = call.scratch(box.shape, arithmetic);
  fill(turn.engine(), Uniform::of(turn.machine(), arithmetic, 0, 1), {shape, box, uniforms});
  compare_with_chances(uniforms, part, y);
  return y;
}

Tensor draw_randperm(Turn& turn, int64_t n, const RandpermOptions& options) {
  constexpr int64_t kLong = UINT32_MAX / 20;
  check_dtype("dtype", options.dtype, kPermutationTypes);
  check_permutation_count(n, options.dtype);
  HostCall call(options.execution);
  Tensor y = call.output(options.out, {n}, options.dtype);
  const Tensor shuffled = options.out.defined() ? call.scratch({n}, options.dtype) : y;
  {
    const Interruptible interruptible;
    permute(turn.engine(), n >= kLong && turn.machine().release.follows("cpu_long_randperm"),
            shuffled);
  }
  if (options.out.defined()) copy(shuffled, y);
  return y;
}

}  // namespace samebits::detail::cpu_stream
