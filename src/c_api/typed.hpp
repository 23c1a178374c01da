#pragma once

// The arguments of the typed C functions, as the C++ ones take them.

#include <variant>

#include "c_api/boundary.hpp"
#include "core/overlap.hpp"

struct samebits_generator {
  std::variant<samebits::Generator, samebits::torch_cpu::Generator> either;
};

namespace samebits::detail::c {

/// The generator behind a handle, which must be of this stream.
template <class G, class Handle>
auto& held(Handle* handle) {
  auto* generator = std::get_if<G>(&required(handle, "generator")->either);
  if (generator == nullptr) {
    constexpr bool kCuda = std::is_same_v<G, Generator>;
    fail_value("generator must be of the ", kCuda ? "CUDA" : "CPU", " stream, got one of the ",
               kCuda ? "CPU" : "CUDA", " stream");
  }
  return *generator;
}

template <class F>
void with_either(samebits_generator* handle, const F& f) {
  std::visit(f, required(handle, "generator")->either);
}

inline Stream to_stream(uint64_t seed, uint64_t offset, const char* gpu,
                        const char* torch_version) {
  return {seed, offset, gpu != nullptr ? gpu : "",
          torch_version != nullptr ? torch_version : kDefaultTorchVersion};
}

inline Stream to_stream(const samebits_draw& draw) {
  return to_stream(draw.seed, draw.offset, draw.gpu, draw.torch_version);
}

inline std::optional<Shape> to_noise_shape(const samebits_sizes* noise) {
  if (noise == nullptr) return {};
  return to_shape(noise->sizes, noise->rank, "noise_shape");
}

/// The whole shape, and the region of it that `part` is.
inline std::pair<Shape, Region> place(const samebits_draw* draw, const Shape& part) {
  if (required(draw, "draw")->global_shape == nullptr && draw->region_start == nullptr)
    return {part, {}};
  const Shape whole = to_shape(draw->global_shape, part.rank(), "global_shape");
  const Shape start = to_shape(draw->region_start, part.rank(), "region_start");
  whole.count();
  Region region;
  for (int axis = 0; axis < part.rank(); ++axis) {
    if (start[axis] < 0 || start[axis] > whole[axis] - part[axis]) {
      fail_value("shape ", part, " from region_start ", start, " does not fit in global_shape ",
                 whole);
    }
    region.push_back({start[axis], start[axis] + part[axis]});
  }
  return {whole, region};
}

/// Sets the options that the fill functions share, and returns the whole shape.
template <class Options>
Shape prepare_fill(const samebits_draw* draw, const samebits_tensor* out, Options& options) {
  options.out = to_tensor(out, "out");
  options.dtype = options.out.dtype();
  options.execution.cuda_stream = out->cuda_stream;
  auto [whole, region] = place(draw, options.out.shape());
  options.region = std::move(region);
  return whole;
}

/// Has a function that allocates a result get the caller's tensor instead.
inline Execution providing(const Tensor& tensor, const char* name, void* cuda_stream) {
  return {.cuda_stream = cuda_stream,
          .allocate = [tensor, name](const Shape& shape, DType dtype, Device device) {
            if (tensor.dtype() != dtype)
              fail_type(name, " must be ", dtype, ", got ", tensor.dtype());
            if (tensor.shape() != shape || tensor.device() != device || !tensor.is_contiguous()) {
              fail_value(name, " must be contiguous, of shape ", shape, " and on ", device,
                         ", got shape ", tensor.shape(), " on ", tensor.device());
            }
            return tensor;
          }};
}

/// For a function of a tensor: sets where the result goes.
template <class Options>
void prepare_output(const samebits_draw* draw, const samebits_tensor* out, Options& options) {
  if (required(draw, "draw")->global_shape != nullptr || draw->region_start != nullptr)
    fail_value("global_shape and region_start do not apply");
  options.out = to_tensor(out, "out");
  options.execution.cuda_stream = out->cuda_stream;
}

/// Sets the options that the dropouts share.
template <class Options>
void prepare_dropout(const samebits_draw* draw, const Tensor& x, const samebits_tensor* out,
                     const samebits_tensor* mask, Options& options) {
  std::tie(options.global_shape, options.region) = place(draw, x.shape());
  options.out = to_tensor(out, "out");
  options.execution.cuda_stream = out->cuda_stream;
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

}  // namespace samebits::detail::c
