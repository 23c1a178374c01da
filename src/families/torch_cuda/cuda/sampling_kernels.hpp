#pragma once

// Kernels of the samplers and of multinomial.

#include "exec/cuda/pack.hpp"
#include "families/torch_cuda/generated/samplers.hpp"
#include "families/torch_cuda/multinomial.hpp"

namespace samebits::detail::torch_cuda {

/// An item is one of PyTorch's threads.
template <class SamplerType>
struct SampleKernel {
  SamplerType sampler;
  Cursor cursor;
  Elements parameters[kMostParameters];
  Elements out;
  int64_t count;

  SAMEBITS_HD void operator()(int64_t thread) const {
    WordReader words(cursor, thread);
    for (int step = 0; step < sampler.steps; ++step) {
      const int64_t i = sampler.index(thread, step);
      if (i >= count) return;
      const double value = value_of(sampler, words, [&](int which) {
        return load_double(parameters[which].at(i), out.dtype);
      });
      store_encoded(out.at(i), encode_double(value, out.dtype), item_size(out.dtype));
    }
  }
};

/// Two flags on a row's weights, which start as 0. Threads write only 1, so they need no atomics.
struct RowVerdict {
  float any_positive;
  float any_refused;
};

/// An item is a weight.
struct ScoreWeightsKernel {
  TopkPlan plan;
  Elements weights;
  SortEntry* entries;
  RowVerdict* verdicts;

  SAMEBITS_HD void operator()(int64_t i) const {
    const double weight = load_double(weights.at(i), weights.dtype);
    const int64_t row = i / plan.columns;
    if (weight > 0) verdicts[row].any_positive = 1;
    if (!is_weight(weight)) verdicts[row].any_refused = 1;
    entries[i] = score_entry(plan.score_at(weight, i), i - row * plan.columns);
  }
};

/// Folds the first `length` entries of each row in half, keeping the better of two.
struct KeepBetterKernel {
  SortEntry* entries;
  int64_t columns;
  int64_t length;

  SAMEBITS_HD void operator()(int64_t item) const {
    const int64_t pairs = length / 2;
    SortEntry* first = entries + item / pairs * columns + item % pairs;
    const SortEntry second = first[length - pairs];
    if (second < *first) *first = second;
  }
};

/// An item is a row, whose winners come first.
struct StoreWinnersKernel {
  const SortEntry* entries;
  int64_t columns;
  int64_t samples;
  Elements out;

  SAMEBITS_HD void operator()(int64_t row) const {
    order_winners(entries + row * columns, samples, [&](int64_t sample, int64_t column) {
      store(out.at(row * samples + sample), column);
    });
  }
};

/// An item is a row, which has twice its length in `scratch`.
template <DType Type>
struct PrepareCdfKernel {
  CdfPlan plan;
  Elements weights;
  double* scratch;
  RowVerdict* verdicts;

  SAMEBITS_HD void operator()(int64_t row) const {
    double* shares = scratch + 2 * row * plan.columns;
    for (int64_t j = 0; j < plan.columns; ++j)
      shares[j] = load_double(weights.at(row * plan.columns + j), Type);
    verdicts[row] = {1, plan.prepare<Type>(shares, shares + plan.columns) ? 0.0F : 1.0F};
  }
};

/// An item is a sample.
struct SearchCdfKernel {
  CdfPlan plan;
  DType dtype;
  const double* scratch;
  Elements out;

  SAMEBITS_HD void operator()(int64_t i) const {
    const int64_t row = i / plan.samples;
    const double* shares = scratch + 2 * row * plan.columns;
    const double u = round_to(dtype, uniform32(plan.word(row, i - row * plan.samples)));
    store(out.at(i), plan.search(shares, shares + plan.columns, u));
  }
};

}  // namespace samebits::detail::torch_cuda
