#include "support.hpp"

#include <unistd.h>

#include <cmath>
#include <cstdio>
#include <cstring>
#include <fstream>

#include "core/element.hpp"
#include "core/errors.hpp"
#include "core/float_environment.hpp"
#include "core/index_map.hpp"

namespace samebits::test {

using namespace detail;

double value_at(const Tensor& tensor, int64_t position) {
  const uint8_t* address = Elements::of(tensor).at(position);
  return is_floating(tensor.dtype()) ? load_double(address, tensor.dtype())
                                     : static_cast<double>(load_integer(address, tensor.dtype()));
}

std::string sha256(const Tensor& tensor) {
  const Tensor host = tensor.to(Device{});
  const std::string path = testing::TempDir() + "samebits-" + std::to_string(getpid());
  std::ofstream(path, std::ios::binary).write(static_cast<char*>(host.data()), host.nbytes());
  FILE* pipe = popen(("sha256sum < '" + path + "'").c_str(), "r");
  std::string digest(64, '?');
  digest.resize(std::fread(digest.data(), 1, digest.size(), pipe));
  pclose(pipe);
  std::remove(path.c_str());
  return digest;
}

Tensor ramp(const Shape& shape, DType dtype) {
  const DefaultFloatEnvironment environment;
  std::vector<float> values(shape.count());
  for (size_t i = 0; i < values.size(); ++i) values[i] = (static_cast<float>(i % 251) - 125) / 16;
  return Tensor::view(values.data(), shape).to(dtype);
}

testing::AssertionResult same_bits(const Tensor& actual, const Tensor& expected) {
  if (actual.dtype() != expected.dtype() || actual.shape() != expected.shape()) {
    return testing::AssertionFailure() << concat(actual.dtype(), actual.shape(), " is not ",
                                                 expected.dtype(), expected.shape());
  }
  const Tensor a = actual.to(Device{});
  const Tensor b = expected.to(Device{});
  if (std::memcmp(a.data(), b.data(), a.nbytes()) == 0) return testing::AssertionSuccess();
  const int size = item_size(a.dtype());
  for (int64_t i = 0; i < a.size(); ++i) {
    const auto bits = [&](const Tensor& t) {
      return load_encoded(static_cast<uint8_t*>(t.data()) + i * size, size);
    };
    if (bits(a) != bits(b) && !(std::isnan(value_at(a, i)) && std::isnan(value_at(b, i)))) {
      return testing::AssertionFailure()
             << concat("position ", i, " is ", value_at(a, i), ", not ", value_at(b, i));
    }
  }
  return testing::AssertionSuccess();
}

testing::AssertionResult same_results(const std::vector<Result>& actual,
                                      const std::vector<Result>& expected) {
  if (actual.empty() || actual.size() != expected.size())
    return testing::AssertionFailure() << "results are missing";
  for (size_t i = 0; i < actual.size(); ++i) {
    if (auto same = same_bits(actual[i].value, expected[i].value); !same)
      return same << " in " << actual[i].call;
  }
  return testing::AssertionSuccess();
}

testing::AssertionResult fails(const std::function<void()>& call, ErrorKind kind,
                               std::initializer_list<std::string_view> words) {
  try {
    call();
  } catch (const Error& error) {
    const std::string_view message = error.what();
    if (error.kind() != kind)
      return testing::AssertionFailure() << "another kind of error: " << message;
    for (const std::string_view word : words) {
      if (message.find(word) == std::string_view::npos) {
        return testing::AssertionFailure() << "no '" << word << "' in: " << message;
      }
    }
    return testing::AssertionSuccess();
  }
  return testing::AssertionFailure() << "nothing was thrown";
}

void for_each_target(const std::function<void()>& body) {
  for (const std::string& target : cpu_targets()) {
    SCOPED_TRACE(target);
    set_cpu_target(target);
    body();
  }
  set_cpu_target("auto");
}

}  // namespace samebits::test
