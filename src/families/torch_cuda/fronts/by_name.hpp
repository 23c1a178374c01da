#pragma once

// The key of a call by name: its seed, offset, gpu and torch_version, or else its generator.

#include "families/torch_common/arguments.hpp"
#include "families/torch_cuda/lease.hpp"

namespace samebits::detail::torch_cuda {

/// The card and the release, which are known even in inference.
inline Stream stream_of_attributes(const Arguments& arguments) {
  const auto* gpu = std::get_if<std::string>(&arguments.attribute("gpu"));
  return {.gpu = gpu != nullptr ? *gpu : "",
          .torch_version = arguments.get<std::string>("torch_version")};
}

template <auto Infer>
OutputShapes infer_with_key(const Arguments& arguments) {
  const Stream stream = stream_of_attributes(arguments);
  const GeneratorLease checks_the_names(stream);
  return Infer(arguments);
}

inline std::vector<Tensor> run_with_key(const Arguments& arguments,
                                        FunctionRef<std::vector<Tensor>(GeneratorLease&)> body) {
  const ops::RunOptions& options = arguments.options();
  if (options.generator != nullptr) {
    GeneratorLease lease(dynamic_cast<Generator&>(*options.generator), options.execution.caller);
    return body(lease);
  }
  Stream stream = stream_of_attributes(arguments);
  stream.seed = arguments.integer("seed");
  stream.offset = static_cast<uint64_t>(arguments.integers("offset").back());
  GeneratorLease lease(stream, options.execution.caller);
  return body(lease);
}

}  // namespace samebits::detail::torch_cuda
