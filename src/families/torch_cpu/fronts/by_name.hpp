#pragma once

// The key of a call by name: a seed or a state with cpu and torch_version, or else a generator.

#include "families/torch_common/arguments.hpp"
#include "families/torch_cpu/lease.hpp"

namespace samebits::detail::torch_cpu {

template <auto Infer>
OutputShapes infer_with_key(const Arguments& arguments) {
  OutputShapes shapes = Infer(arguments);
  Machine::of(arguments.get<std::string>("cpu"), arguments.get<std::string>("torch_version"));
  if (arguments.options().generator == nullptr && arguments.has("seed") == arguments.has("state"))
    fail_value("either seed or state is needed, got ", arguments.has("seed") ? "both" : "neither");
  if (arguments.get<bool>("with_state")) shapes.emplace_back(Shape{State::kBytes});
  return shapes;
}

inline std::vector<Tensor> run_with_key(const Arguments& arguments,
                                        FunctionRef<std::vector<Tensor>(GeneratorLease&)> body) {
  using samebits::torch_cpu::Generator;
  const ops::RunOptions& options = arguments.options();
  std::optional<Generator> from_key;
  if (options.generator == nullptr) {
    from_key.emplace(arguments.has("seed") ? arguments.integer("seed") : 0,
                     arguments.get<std::string>("cpu"),
                     arguments.get<std::string>("torch_version"));
  }
  GeneratorLease lease(from_key ? *from_key : dynamic_cast<Generator&>(*options.generator),
                       options.execution.caller);
  if (arguments.has("state")) {
    const Tensor bytes = Call(options.execution).on_host(arguments.tensor("state"));
    lease.state() = State::decode(bytes.values<uint8_t>());
  }
  std::vector<Tensor> outputs = body(lease);
  if (arguments.get<bool>("with_state")) {
    const std::array bytes = lease.state().encode();
    outputs.push_back(Tensor::of(std::vector(bytes.begin(), bytes.end())));
  }
  return outputs;
}

}  // namespace samebits::detail::torch_cpu
