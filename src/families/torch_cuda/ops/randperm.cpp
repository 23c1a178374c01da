#include <algorithm>
#include <cmath>
#include <limits>

#include "families/torch_cuda/generated/bodies.hpp"
#include "families/torch_cuda/ops/fill.hpp"

namespace samebits::detail::torch_cuda {

namespace {

/// Permuting this many elements takes about as long as the wait between two checks for Ctrl-C.
constexpr int64_t kBrief = int64_t{1} << 22;

/// The bits of a key: enough for the keys to be all different nine times in ten.
int key_bits(int64_t n) {
  const auto size = static_cast<double>(n);
  const double keys = size - (6 * size * size + 1) / (12 * std::log(0.9));
  return std::min(64, static_cast<int>(std::ceil(std::log2(keys))));
}

/// PyTorch draws keys from the type's lowest value up to, and without, its highest.
template <class Key>
Randint keys_of(const TorchRelease& release, DType dtype) {
  constexpr uint64_t kSize = std::numeric_limits<std::make_unsigned_t<Key>>::max();
  return Randint::within(
      dtype, IntegerRange::of_size(release, dtype, std::numeric_limits<Key>::min(), kSize));
}

}  // namespace

Tensor draw_randperm(GeneratorLease& lease, int64_t n, const RandpermOptions& options) {
  check_dtype("dtype", options.dtype, kPermutationTypes);
  check_permutation_count(n, options.dtype);
  const int bits = key_bits(n);
  if (bits == 64) {
    fail_unsupported("n must be at most 1394115657, got ", n,
                     ". Beyond that PyTorch takes all its keys for ties, which is not reproduced");
  }
  const Randint key = bits <= 32 ? keys_of<int32_t>(lease.release(), DType::Int32)
                                 : keys_of<int64_t>(lease.release(), DType::Int64);
  const FillLayout layout = fill_layout(lease, key, n);

  Call call(options.execution);
  Tensor y = call.output(options.out, {n}, options.dtype);
  if (n == 0) return y;
  const Tensor keys = call.scratch({n}, key.dtype);
  const Tensor entries = call.scratch({n, sizeof(SortEntry)}, DType::UInt8);
  // A long sort writes only our own memory, so that it can be interrupted.
  const bool into_out = options.out.defined() && n <= kBrief && y.is_contiguous() && is_aligned(y);
  const bool staged = options.out.defined() && !into_out;
  const Tensor order = staged ? call.scratch({n}, options.dtype) : y;
  const Cursor cursor = lease.reserve(layout.increment() + n);
  {
    Interruptible interruptible;
    if (into_out) interruptible.stop();
    call.run(Fill{{{cursor, layout, IndexMap::of({n}, {1})}, key}, keys});
    const Cursor ties{cursor.seed, cursor.offset + layout.increment()};
    call.run(Permute{{n, bits, 8 * item_size(keys.dtype()), ties}, keys, entries, order});
  }
  if (staged) call.run(Copy{order, y});
  return y;
}

}  // namespace samebits::detail::torch_cuda
