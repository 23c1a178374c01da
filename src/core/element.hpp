#pragma once

// Single elements of any dtype. An "encoded" element is its bit pattern in the low bits of a word.

#include "core/portable.hpp"
#include "samebits/dtype.hpp"

namespace samebits::detail {

SAMEBITS_HD float from_bfloat16(uint16_t bits) { return bit_cast<float>(uint32_t{bits} << 16); }

/// Rounds to nearest, ties to even.
SAMEBITS_HD uint16_t to_bfloat16(float value) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  uint16_t rounded;
  asm("cvt.rn.bf16.f32 %0, %1;" : "=h"(rounded) : "f"(value));
  return rounded;
#else
  const auto bits = bit_cast<uint32_t>(value);
  if ((bits & 0x7FFFFFFF) > 0x7F800000) return 0x7FFF;
  return static_cast<uint16_t>((bits + 0x7FFF + ((bits >> 16) & 1)) >> 16);
#endif
}

SAMEBITS_HD float from_float16(uint16_t bits) {
#ifdef __CUDA_ARCH__
  float value;
  asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(bits));
  return value;
#else
  const uint32_t sign = (bits & 0x8000U) << 16;
  const uint32_t shifted = (bits & 0x7FFFU) << 13;
  if ((bits & 0x7C00) == 0x7C00) return bit_cast<float>(sign | 0x7F800000 | shifted);
  // The product moves the exponent to float32's bias, and normalises a subnormal.
  return bit_cast<float>(sign | bit_cast<uint32_t>(bit_cast<float>(shifted) * 0x1p112F));
#endif
}

/// Rounds to nearest, ties to even.
SAMEBITS_HD uint16_t to_float16(float value) {
#ifdef __CUDA_ARCH__
  uint16_t bits;
  asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(value));
  return bits;
#else
  const uint32_t sign = (bit_cast<uint32_t>(value) >> 16) & 0x8000;
  const float size = std::fabs(value);
  const auto bits = bit_cast<uint32_t>(size);
  uint32_t result = 0x7FFF;
  if (size < 0x1p-14F) {
    // Floats just above 0.5 are as far apart as float16's subnormals, so the sum rounds for us.
    result = bit_cast<uint32_t>(size + 0.5F) - bit_cast<uint32_t>(0.5F);
  } else if (size < 65520.0F) {
    result = (bits - (112U << 23) + 0xFFF + ((bits >> 13) & 1)) >> 13;
  } else if (size >= 65520.0F) {
    result = 0x7C00;
  }
  return static_cast<uint16_t>(sign | result);
#endif
}

/// Rounds to float16, bfloat16 or float32, and encodes the result.
SAMEBITS_HD uint32_t encode_float(float value, DType dtype) {
  if (dtype == DType::Float32) return bit_cast<uint32_t>(value);
  return dtype == DType::Float16 ? to_float16(value) : to_bfloat16(value);
}

SAMEBITS_HD float decode_float(uint32_t bits, DType dtype) {
  if (dtype == DType::Float32) return bit_cast<float>(bits);
  const auto half = static_cast<uint16_t>(bits);
  return dtype == DType::Float16 ? from_float16(half) : from_bfloat16(half);
}

/// Encodes in any float dtype. As in PyTorch, a double reaches 16 bits by way of float32.
SAMEBITS_HD uint64_t encode_double(double value, DType dtype) {
  if (dtype == DType::Float64) return bit_cast<uint64_t>(value);
  return encode_float(static_cast<float>(value), dtype);
}

SAMEBITS_HD double decode_double(uint64_t bits, DType dtype) {
  if (dtype == DType::Float64) return bit_cast<double>(bits);
  return decode_float(static_cast<uint32_t>(bits), dtype);
}

SAMEBITS_HD double round_to(DType dtype, double value) {
  return decode_double(encode_double(value, dtype), dtype);
}

/// Encodes in any dtype. Storing the result wraps an integer that is too wide.
SAMEBITS_HD uint64_t encode_integer(int64_t value, DType dtype) {
  if (dtype == DType::Bool) return value != 0;
  if (dtype == DType::Float64) return bit_cast<uint64_t>(static_cast<double>(value));
  if (is_floating(dtype)) return encode_float(static_cast<float>(value), dtype);
  return static_cast<uint64_t>(value);
}

/// Decodes bool and the integer dtypes.
SAMEBITS_HD int64_t decode_integer(uint64_t bits, DType dtype) {
  if (dtype == DType::Bool) return bits != 0;
  if (dtype == DType::Int8) return static_cast<int8_t>(bits);
  if (dtype == DType::Int16) return static_cast<int16_t>(bits);
  if (dtype == DType::Int32) return static_cast<int32_t>(bits);
  return static_cast<int64_t>(bits);
}

SAMEBITS_HD uint64_t load_encoded(const void* address, int size) {
  if (size == 1) return load<uint8_t>(address);
  if (size == 2) return load<uint16_t>(address);
  return size == 4 ? load<uint32_t>(address) : load<uint64_t>(address);
}

SAMEBITS_HD void store_encoded(void* address, uint64_t bits, int size) {
  if (size == 1) {
    store(address, static_cast<uint8_t>(bits));
  } else if (size == 2) {
    store(address, static_cast<uint16_t>(bits));
  } else if (size == 4) {
    store(address, static_cast<uint32_t>(bits));
  } else {
    store(address, bits);
  }
}

SAMEBITS_HD double load_double(const void* address, DType dtype) {
  return decode_double(load_encoded(address, item_size(dtype)), dtype);
}

SAMEBITS_HD int64_t load_integer(const void* address, DType dtype) {
  return decode_integer(load_encoded(address, item_size(dtype)), dtype);
}

/// Calls f with a zero of the unsigned type that has `size` bytes.
template <class F>
void with_unsigned_type(int size, const F& f) {
  if (size == 1) return f(uint8_t{});
  if (size == 2) return f(uint16_t{});
  if (size == 4) return f(uint32_t{});
  return f(uint64_t{});
}

/// Calls f with a float dtype as its template argument.
template <class F>
void with_float_type(DType dtype, const F& f) {
  if (dtype == DType::Float16) return f.template operator()<DType::Float16>();
  if (dtype == DType::BFloat16) return f.template operator()<DType::BFloat16>();
  if (dtype == DType::Float32) return f.template operator()<DType::Float32>();
  return f.template operator()<DType::Float64>();
}

}  // namespace samebits::detail
