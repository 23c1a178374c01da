#include <algorithm>
#include <cmath>

#include "call/torch_cuda/by_name.hpp"
#include "call/torch_cuda/fill.hpp"
#include "ops/torch_cuda/functions.hpp"

namespace samebits::detail {

namespace {

/// A permutation of so many takes about as long as the wait between two checks for Ctrl-C.
constexpr int64_t kBrief = int64_t{1} << 22;

/// Enough for the keys to be all different nine times in ten.
int key_bits(int64_t n) {
  const auto size = static_cast<double>(n);
  const double keys = size - (6 * size * size + 1) / (12 * std::log(0.9));
  return std::min(64, static_cast<int>(std::ceil(std::log2(keys))));
}

}  // namespace

Tensor draw_randperm(Draws& draws, int64_t n, const RandpermOptions& options) {
  check_dtype("dtype", options.dtype, kPermutationTypes);
  check_permutation_count(n, options.dtype);
  const int bits = key_bits(n);
  if (bits == 64) {
    fail_unsupported("n must be at most 1394115657, got ", n,
                     ". Beyond that PyTorch takes all its keys for ties, which is not reproduced");
  }
  const Randint key = bits <= 32
                          ? Randint::of_range(draws.release(), DType::Int32, INT32_MIN, UINT32_MAX)
                          : Randint::of_range(draws.release(), DType::Int64, INT64_MIN, UINT64_MAX);
  const FillLayout layout = fill_layout(draws, key, n);

  Call call(options.execution);
  Tensor y = call.output(options.out, {n}, options.dtype);
  if (n == 0) return y;
  const Tensor keys = call.scratch({n}, key.dtype);
  const Tensor entries = call.scratch({n, sizeof(SortEntry)}, DType::UInt8);
  // A long sort writes only our own memory, so that it can be interrupted.
  const bool into_out = options.out.defined() && n <= kBrief && y.is_contiguous() && is_aligned(y);
  const bool staged = options.out.defined() && !into_out;
  const Tensor order = staged ? call.scratch({n}, options.dtype) : y;
  const Cursor cursor = draws.reserve(layout.increment() + n);
  {
    Interruptible interruptible;
    if (into_out) interruptible.stop();
    call.backend().fill({{cursor, layout, IndexMap::of({n}, {1})}, key}, keys);
    const Cursor ties{cursor.seed, cursor.offset + layout.increment()};
    call.backend().permute({n, bits, 8 * item_size(keys.dtype()), ties}, keys, entries, order);
  }
  if (staged) call.backend().copy(order, y);
  return y;
}

OutputShapes infer_randperm(const Arguments& arguments) {
  check_stream(arguments);
  return {infer_permutation(arguments)};
}

}  // namespace samebits::detail
