#pragma once

// Checks of dtypes and numbers that many operators make.

#include <array>
#include <span>
#include <string_view>

#include "core/errors.hpp"

namespace samebits::detail {

inline constexpr std::array kFloats = {DType::Float16, DType::BFloat16, DType::Float32,
                                       DType::Float64};
inline constexpr std::array kResultTypes = {
    DType::Bool,  DType::UInt8,   DType::Int8,     DType::Int16,   DType::Int32,
    DType::Int64, DType::Float16, DType::BFloat16, DType::Float32, DType::Float64};
inline constexpr std::array kFloat32 = {DType::Float32};

void check_dtype(std::string_view name, DType dtype, std::span<const DType> allowed);
void check_probability(double p);

/// The largest finite value of a float dtype, and the bits of its significand.
double largest_float(DType dtype);
int float_digits(DType dtype);

}  // namespace samebits::detail
