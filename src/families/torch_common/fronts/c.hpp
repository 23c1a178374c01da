#pragma once

// The arguments of PyTorch's random functions in C, as the C++ ones take them. Each prepare_
// function sets the options that the C function's arguments imply.

#include "c_api/generators.hpp"
#include "samebits/torch_common.hpp"

namespace samebits::detail::c {

/// The whole shape, and the region of it that has the shape `local`.
inline std::pair<Shape, Region> whole_and_region(const samebits_draw* draw, const Shape& local) {
  if (required(draw, "draw")->global_shape == nullptr && draw->region_start == nullptr)
    return {local, {}};
  const Shape whole = to_shape(draw->global_shape, local.rank(), "global_shape");
  const Shape start = to_shape(draw->region_start, local.rank(), "region_start");
  whole.count();
  Region region;
  for (int axis = 0; axis < local.rank(); ++axis) {
    if (start[axis] < 0 || start[axis] > whole[axis] - local[axis]) {
      fail_value("shape ", local, " from region_start ", start, " does not fit in global_shape ",
                 whole);
    }
    region.push_back({start[axis], start[axis] + local[axis]});
  }
  return {whole, region};
}

/// Takes the dtype and the region from `out`, and returns the whole shape.
template <class Options>
Shape prepare_fill(const samebits_draw* draw, const samebits_tensor* out, Options& options) {
  set_output(out, options);
  options.dtype = options.out.dtype();
  auto [whole, region] = whole_and_region(draw, options.out.shape());
  options.region = std::move(region);
  return whole;
}

/// Sets the output of a function that has no regions.
template <class Options>
void prepare_output(const samebits_draw* draw, const samebits_tensor* out, Options& options) {
  if (required(draw, "draw")->global_shape != nullptr || draw->region_start != nullptr)
    fail_value("global_shape and region_start do not apply");
  set_output(out, options);
}

/// Takes the dtype from `out`, and returns n, which is its size.
inline int64_t prepare_randperm(const samebits_draw* draw, const samebits_tensor* out,
                                RandpermOptions& options) {
  set_output(out, options);
  options.dtype = options.out.dtype();
  if (!whole_and_region(draw, options.out.shape()).second.empty())
    fail_value("a permutation has no regions");
  return options.out.size();
}

template <class Options>
void prepare_dropout(const samebits_draw* draw, const Tensor& x, const samebits_tensor* out,
                     const samebits_tensor* mask, Options& options) {
  std::tie(options.global_shape, options.region) = whole_and_region(draw, x.shape());
  set_output(out, options);
  if (mask == nullptr) return;
  const Tensor bits = to_tensor(mask, "mask");
  if (overlaps(bits, x) || overlaps(bits, options.out))
    fail_value("mask must not share memory with x or out");
  options.execution = providing(bits, "mask", out->cuda_stream);
}

inline std::optional<Shape> to_dim_order(const int64_t* order, const Tensor& x) {
  if (order == nullptr) return {};
  return to_shape(order, x.rank(), "dim_order");
}

inline void read_dropout_options(const samebits_dropout_options* given, const Tensor& x,
                                 DropoutOptions& options) {
  if (given == nullptr) return;
  options.noise_shape = to_noise_shape(given->noise_shape);
  options.dim_order = to_dim_order(given->dim_order, x);
  options.storage_offset = given->storage_offset;
}

inline const char* version_or_default(const char* torch_version) {
  return torch_version != nullptr ? torch_version : kDefaultTorchVersion;
}

}  // namespace samebits::detail::c
