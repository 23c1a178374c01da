#pragma once

#include <gtest/gtest.h>

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "samebits/samebits.hpp"
#include "simd/targets.hpp"

namespace samebits::test {

/// The element at a row-major position of a CPU tensor.
double value_at(const Tensor& tensor, int64_t position);

/// x[i] = ((i mod 251) - 125) / 16, which every float dtype holds exactly.
Tensor ramp(const Shape& shape, DType dtype = DType::Float32);

/// Of the elements' bytes, in row-major order.
std::string sha256(const Tensor& tensor);

/// Any NaN equals any other.
testing::AssertionResult same_bits(const Tensor& actual, const Tensor& expected);

/// That the call throws an Error of this kind, with each of these in its message.
testing::AssertionResult fails(const std::function<void()>& call, ErrorKind kind,
                               std::initializer_list<std::string_view> words);

/// Runs the body with each instruction set of this machine forced.
void for_each_target(const std::function<void()>& body);

/// This machine's instruction sets, but for the scalar one.
inline std::vector<detail::simd::Target> vector_targets() {
  std::vector<detail::simd::Target> targets = detail::simd::available_targets();
  targets.pop_back();
  return targets;
}

/// While it lives, the CUDA back end runs on the host. Every thread of the given launch shape
/// runs, last first, since no kernel may depend on an order.
class HostDriverScope {
 public:
  HostDriverScope(int64_t blocks, int64_t threads_per_block);
  ~HostDriverScope();
  HostDriverScope(const HostDriverScope&) = delete;
  HostDriverScope& operator=(const HostDriverScope&) = delete;

  struct Log {
    /// How often each kernel was launched, by the name of its type.
    std::map<std::string, int> launches;
    /// The copies that waited for the stream.
    int transfers = 0;
    /// The allocations that are alive, and could not outlive their stream.
    int tied_to_a_stream = 0;
    void* last_stream = nullptr;
    int last_device = -1;
    bool fail_launches = false;
    bool capturing = false;
  };
  static Log& log();
};

/// Calls of every operator that between them take every path, with their results on the CPU.
struct Result {
  std::string call;
  Tensor value;
};
std::vector<Result> run_scenarios(Device device = {});
testing::AssertionResult same_results(const std::vector<Result>& actual,
                                      const std::vector<Result>& expected);

}  // namespace samebits::test
