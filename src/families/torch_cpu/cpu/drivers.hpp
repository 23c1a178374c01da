#pragma once

// The operators of PyTorch's CPU stream, once their arguments are checked. Each advances the engine
// as the whole tensor would.

#include <optional>

#include "core/function_ref.hpp"
#include "exec/cpu/blocks.hpp"
#include "families/torch_cpu/distributions.hpp"
#include "families/torch_cpu/state.hpp"

namespace samebits::detail::torch_cpu {

/// The most elements or words that one call may pass over, which takes up to a minute.
inline constexpr int64_t kMostSkipped = int64_t{1} << 38;

/// Takes the elements of a whole tensor, in row-major order, to `out`, which is a box of it.
class Destination {
 public:
  /// Throws if more than kMostSkipped elements lie outside the box.
  Destination(const Shape& whole, const Box& box, const Tensor& out);

  int64_t count() const { return count_; }
  /// Takes `count` elements of the whole, at most kBlock. Only if the box has any of them is `make`
  /// called, to write simd::padded(count).
  void put(int64_t begin, int count, FunctionRef<void(uint8_t*)> make) const;

 private:
  /// How many of the box's elements come before an element of the whole.
  int64_t before(int64_t index) const;

  Shape whole_;
  Box box_;
  IndexMap indices_;
  cpu::Blocks out_;
  int64_t count_;
  int size_;
  bool is_whole_;
};

// fill.cpp
void fill(Mt19937& engine, const AnyDistribution& distribution, const Destination& destination);
void fill_in_blocks(Mt19937& engine, const BlockNormal& normal, const Destination& destination);
void fill_in_pairs(State& state, const PairNormal& normal, const Destination& destination);
/// Tensor.bernoulli_ with a number, by the method of the machine and the release.
void fill_bernoulli(Mt19937& engine, const Machine& machine, double p, DType dtype,
                    const Destination& destination);
/// out = uniforms < p, element by element.
void compare_with_chances(const Tensor& uniforms, const Tensor& p, const Tensor& out);
/// Dropout with a draw for each element, in row-major order.
void dropout(Mt19937& engine, const Bernoulli& keeps, double factor, const Tensor& x,
             const Tensor& y, const Tensor& mask);

// permutation.cpp
/// Writes a permutation to `out`, which is contiguous. `inside_out` is PyTorch's method for long
/// permutations.
void permute(Mt19937& engine, bool inside_out, const Tensor& out);

// multinomial.cpp. The weights are valid, and all tensors are matrices.
/// The columns with the highest weight / noise, rounded to the noise's dtype. It returns the first
/// row in which a tie leaves the choice or its order open.
std::optional<int64_t> multinomial_topk(const Tensor& weights, const Tensor& noise,
                                        const Tensor& out);
/// The columns at which each row's running sums reach the uniforms. It returns the first row whose
/// sum overflows.
std::optional<int64_t> multinomial_cdf(const Tensor& weights, const Tensor& uniforms,
                                       const Tensor& out);

}  // namespace samebits::detail::torch_cpu
