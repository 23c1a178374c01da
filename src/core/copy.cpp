#include "core/copy.hpp"

#include <algorithm>
#include <cstring>

#include "core/element.hpp"
#include "core/threads.hpp"

namespace samebits::detail {
namespace {

void copy_run(const uint8_t* from, int64_t from_step, uint8_t* to, int64_t to_step, int64_t count,
              int size) {
  if (from_step == size && to_step == size) {
    std::memmove(to, from, count * size);
    return;
  }
  with_unsigned_type(size, [=]<class T>(T) {
    for (int64_t i = 0; i < count; ++i) store(to + i * to_step, load<T>(from + i * from_step));
  });
}

uint64_t convert(uint64_t bits, DType from, DType to) {
  if (is_floating(from)) return encode_double(decode_double(bits, from), to);
  if (from == DType::UInt64 && is_floating(to)) {
    return to == DType::Float64 ? bit_cast<uint64_t>(static_cast<double>(bits))
                                : encode_float(static_cast<float>(bits), to);
  }
  return encode_integer(decode_integer(bits, from), to);
}

}  // namespace

void gather(const Elements& from, int64_t begin, int64_t count, void* to) {
  const int size = item_size(from.dtype);
  from.bytes.for_each_run(begin, count, [&](int64_t byte, int64_t done, int64_t length) {
    copy_run(from.data + byte, from.bytes.run_stride(), static_cast<uint8_t*>(to) + done * size,
             size, length, size);
  });
}

void scatter(const void* from, const Elements& to, int64_t begin, int64_t count) {
  const int size = item_size(to.dtype);
  to.bytes.for_each_run(begin, count, [&](int64_t byte, int64_t done, int64_t length) {
    copy_run(static_cast<const uint8_t*>(from) + done * size, size, to.data + byte,
             to.bytes.run_stride(), length, size);
  });
}

void gather_doubles(const Elements& from, int64_t begin, int64_t count, double* to) {
  const int64_t step = from.bytes.run_stride();
  const DType dtype = from.dtype;
  from.bytes.for_each_run(begin, count, [&](int64_t byte, int64_t done, int64_t length) {
    const uint8_t* run = from.data + byte;
    if (dtype == DType::Float32) {
      for (int64_t i = 0; i < length; ++i) to[done + i] = load<float>(run + i * step);
    } else {
      for (int64_t i = 0; i < length; ++i) to[done + i] = load_double(run + i * step, dtype);
    }
  });
}

void copy(const Tensor& from, const Tensor& to) {
  constexpr int64_t kBlock = 1024;
  const Elements source = Elements::of(from);
  const Elements target = Elements::of(to);
  const int from_size = item_size(source.dtype);
  const int to_size = item_size(target.dtype);
  parallel_for(to.size(), 64 * kBlock, [&](int64_t begin, int64_t end) {
    if (source.dtype == target.dtype && to.is_contiguous()) {
      return gather(source, begin, end - begin, target.data + begin * to_size);
    }
    uint8_t original[kBlock * sizeof(uint64_t)];
    uint8_t converted[kBlock * sizeof(uint64_t)];
    for (; begin < end; begin += kBlock) {
      const int64_t count = std::min(kBlock, end - begin);
      gather(source, begin, count, original);
      const bool converts = source.dtype != target.dtype;
      for (int64_t i = 0; converts && i < count; ++i) {
        const uint64_t bits = load_encoded(original + i * from_size, from_size);
        store_encoded(converted + i * to_size, convert(bits, source.dtype, target.dtype), to_size);
      }
      scatter(converts ? converted : original, target, begin, count);
    }
  });
}

}  // namespace samebits::detail
