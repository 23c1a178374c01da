// multinomial with replacement.

#include <atomic>

#include "core/copy.hpp"
#include "core/memory.hpp"
#include "core/threads.hpp"
#include "families/torch_cuda/tasks.hpp"

namespace samebits::detail::torch_cuda {

bool MultinomialCdf::on_cpu() const {
  constexpr int64_t kGrain = 4096;
  const Tensor scratch = host_tensor({plan.rows, 2, plan.columns}, DType::Float64);
  const auto shares_of = [&](int64_t row) {
    return static_cast<double*>(scratch.data()) + 2 * row * plan.columns;
  };
  const Elements source = Elements::of(weights);
  std::atomic<bool> valid{true};
  with_float_type(weights.dtype(), [&]<DType Type> {
    parallel_for(plan.rows, ceil_div(kGrain, plan.columns), [&](int64_t begin, int64_t end) {
      for (int64_t row = begin; row < end; ++row) {
        gather_doubles(source, row * plan.columns, plan.columns, shares_of(row));
        if (!plan.prepare<Type>(shares_of(row), shares_of(row) + plan.columns)) valid = false;
      }
    });
  });
  if (!valid) return false;

  const Elements results = Elements::of(out);
  parallel_for(out.size(), kGrain, [&](int64_t begin, int64_t end) {
    for (int64_t i = begin; i < end; ++i) {
      const int64_t row = i / plan.samples;
      const double u = round_to(weights.dtype(), uniform32(plan.word(row, i % plan.samples)));
      store(results.at(i), plan.search(shares_of(row), shares_of(row) + plan.columns, u));
    }
  });
  return true;
}

}  // namespace samebits::detail::torch_cuda
