// poisson and standard_gamma.

#include <cfloat>

#include "families/torch_cuda/generated/bodies.hpp"
#include "families/torch_cuda/tasks.hpp"

namespace samebits::detail::torch_cuda {

namespace {

/// PyTorch reserves even for an empty tensor.
Tensor sample_each(Call& call, GeneratorLease& lease, Sampler sampler, std::string_view name,
                   const Tensor& parameters, const Tensor& out) {
  lease.require_aligned_offset();
  Tensor y = call.output(out, parameters.shape(), parameters.dtype());
  check_overlap(y, name, parameters, InPlace::Allowed);
  const Cursor cursor =
      lease.reserve(sampler == Sampler::Poisson ? kPoissonIncrement : kGammaIncrement);
  call.run(SampleEach{sampler, cursor, parameters, y});
  return y;
}

}  // namespace

Tensor draw_poisson(GeneratorLease& lease, const Tensor& rate, const PoissonOptions& options) {
  Call call(options.execution);
  call.input("rate", rate, kFloats);
  const std::string found = call.first_outside(rate, 0, std::nextafter(kPoissonRateLimit, 0));
  if (!found.empty()) {
    call.check_range("rate", rate, 0, DBL_MAX, "finite and at least 0");
    fail_unsupported("rate must be below 64, got ", found,
                     ". From there cuRAND has other methods, ",
                     "which are not reproduced; add up draws at lower rates, on the GPU too");
  }
  return sample_each(call, lease, Sampler::Poisson, "rate", rate, options.out);
}

Tensor draw_standard_gamma(GeneratorLease& lease, const Tensor& concentration,
                           const StandardGammaOptions& options) {
  Call call(options.execution);
  call.input("concentration", concentration, kFloats);
  const std::string found = call.first_outside(concentration, 1, DBL_MAX);
  if (!found.empty()) {
    call.check_range("concentration", concentration, 0, DBL_MAX, "finite and at least 0");
    fail_unsupported(
        "concentration must be at least 1, got ", found, ". Below that CUDA calls a ",
        "power function that is not reproduced; draw those on the CPU, in the original too");
  }
  refuse_float64(concentration.dtype());
  return sample_each(call, lease, Sampler::Gamma, "concentration", concentration, options.out);
}

}  // namespace samebits::detail::torch_cuda
