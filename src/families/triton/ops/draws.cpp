#include "core/overlap.hpp"
#include "families/triton/fronts/by_name.hpp"
#include "families/triton/generated/bodies.hpp"
#include "families/triton/tasks.hpp"

namespace samebits::detail::triton {
namespace {

using Results = std::array<Tensor, kMostResults>;

/// `given` has a tensor for each result, which is undefined if that result is to be allocated.
Results draw_results(const Plan& plan, const Offsets& offsets, std::span<const Tensor> given,
                     const Execution& execution) {
  Call call(execution);
  const auto* tensor = std::get_if<Tensor>(&offsets);
  if (tensor != nullptr) call.input("offsets", *tensor, kOffsetTypes);
  const Shape& shape = tensor != nullptr ? tensor->shape() : std::get<OffsetRange>(offsets).shape;
  const DType dtype = plan.distribution == Distribution::Integer ? DType::UInt32 : DType::Float32;
  const auto name = [&](int i) { return plan.results == 1 ? "out" : concat("out[", i, "]"); };
  for (int i = 0; i < plan.results; ++i) {
    if (!given[i].defined()) continue;
    call.check_output(given[i], shape, dtype, name(i));
    if (tensor != nullptr) check_overlap(given[i], "offsets", *tensor, InPlace::Allowed);
    for (int earlier = 0; earlier < i; ++earlier) {
      if (given[earlier].defined() && overlaps(given[i], given[earlier]))
        fail_value(name(i), " must not share memory with ", name(earlier));
    }
  }
  Results results;
  for (int i = 0; i < plan.results; ++i)
    results[i] = given[i].defined() ? given[i] : call.allocate(shape, dtype);
  if (results[0].size() > 0) call.run(Draw{plan, offsets, results});
  return results;
}

Tensor draw_one(Distribution distribution, Seed seed, const Offsets& offsets,
                const Options& options) {
  return draw_results({seed.bits, distribution, 1}, offsets, {&options.out, 1},
                      options.execution)[0];
}

Results draw_four(Distribution distribution, Seed seed, const Offsets& offsets,
                  const Options4x& options) {
  if (!options.out.empty() && options.out.size() != kMostResults)
    fail_value("out must have ", kMostResults, " tensors, got ", options.out.size());
  Results given;
  std::copy(options.out.begin(), options.out.end(), given.begin());
  return draw_results({seed.bits, distribution, kMostResults}, offsets, given, options.execution);
}

}  // namespace

Tensor draw_rand(Seed seed, const Offsets& offsets, const Options& options) {
  return draw_one(Distribution::Uniform, seed, offsets, options);
}

Tensor draw_randn(Seed seed, const Offsets& offsets, const Options& options) {
  return draw_one(Distribution::Normal, seed, offsets, options);
}

Tensor draw_randint(Seed seed, const Offsets& offsets, const Options& options) {
  return draw_one(Distribution::Integer, seed, offsets, options);
}

Results draw_rand4x(Seed seed, const Offsets& offsets, const Options4x& options) {
  return draw_four(Distribution::Uniform, seed, offsets, options);
}

Results draw_randn4x(Seed seed, const Offsets& offsets, const Options4x& options) {
  return draw_four(Distribution::Normal, seed, offsets, options);
}

Results draw_randint4x(Seed seed, const Offsets& offsets, const Options4x& options) {
  return draw_four(Distribution::Integer, seed, offsets, options);
}

OutputShapes infer_like_offsets(const Arguments& arguments) {
  const std::optional<OffsetRange> range = range_of(arguments);
  if (range) checked_bytes(range->shape, DType::Float32);
  OutputShapes shapes(arguments.schema().outputs.size(),
                      range ? range->shape : arguments.info("offsets").shape);
  return shapes;
}

}  // namespace samebits::detail::triton
