#include "core/memory.hpp"

#include <algorithm>
#include <cstdlib>

#ifdef __linux__
#include <sys/mman.h>
#endif

#include "core/errors.hpp"
#include "core/shapes.hpp"

namespace samebits::detail {
namespace {

std::shared_ptr<void> allocate_host(int64_t bytes) {
  constexpr size_t kCacheLine = 64;
  constexpr size_t kHugePage = size_t{2} << 20;
  const auto size = static_cast<size_t>(std::max<int64_t>(bytes, 1));
  const bool huge = size >= 2 * kHugePage;
  // Aligning by hand keeps malloc's fast path for small tensors, and its reuse of large ones.
  const size_t alignment = huge ? kHugePage : kCacheLine;
  size_t space = size + alignment;
  void* block = std::malloc(space);
  if (block == nullptr) throw Error(ErrorKind::Memory, concat("cannot allocate ", bytes, " bytes"));
  void* data = block;
  std::align(alignment, size, data, space);
#ifdef MADV_HUGEPAGE
  // With 4 KiB pages, the faults of a fresh tensor cost more than its arithmetic.
  if (huge) madvise(data, size, MADV_HUGEPAGE);
#endif
  return {data, [block](void*) { std::free(block); }};
}

}  // namespace

Tensor host_tensor(const Shape& shape, DType dtype) {
  std::shared_ptr<void> memory = allocate_host(checked_bytes(shape, dtype));
  void* data = memory.get();
  return {data, dtype, shape, dense_strides(shape, item_size(dtype)), {}, std::move(memory)};
}

}  // namespace samebits::detail
