#include <cmath>
#include <fstream>
#include <nlohmann/json.hpp>

#include "core/element.hpp"
#include "support.hpp"

namespace samebits::test {
namespace {

using nlohmann::json;

class Case {
 public:
  Case(const json& data, Device device)
      : data_(data),
        device_(device),
        shape_(data["shape"].get<std::vector<int64_t>>()),
        dtype_(parse_dtype(data["dtype"].get<std::string>())) {}

  void check() const {
    Generator generator(stream());
    if (data_["op"] == "dropout") {
      check_dropout(generator);
    } else if (data_.contains("sha256")) {
      EXPECT_EQ(sha256(fill(generator, {})), data_["sha256"].get<std::string>());
    } else {
      check_values();
    }
    if (data_.contains("next_offset")) {
      EXPECT_EQ(generator.offset(), data_["next_offset"]);
    }
  }

 private:
  Stream stream() const {
    const json& resident = data_["resident_threads"];
    return {data_["seed"].get<uint64_t>(), data_["offset"],
            resident.is_null() ? "" : std::to_string(resident.get<int>() / 256) + "x256"};
  }

  Tensor fill(Generator& generator, const Region& region) const {
    const json& args = data_["args"];
    const Shape flat{shape_.count()};
    const Execution execution{.device = device_};
    if (data_["op"] == "normal") {
      return generator.normal(
          flat, {args.value("mean", 0.0), args.value("std", 1.0), dtype_, region, {}, execution});
    }
    if (data_["op"] == "uniform") {
      return generator.uniform(
          flat, {args.value("low", 0.0), args.value("high", 1.0), dtype_, region, {}, execution});
    }
    return generator.randint(flat, args["low"].get<int64_t>(), args["high"].get<int64_t>(),
                             {dtype_, region, {}, execution});
  }

  void check_values() const {
    ASSERT_FALSE(data_["indices"].empty());
    for (size_t i = 0; i < data_["indices"].size(); ++i) {
      const int64_t index = data_["indices"][i];
      Generator generator(stream());
      const double actual = value_at(fill(generator, {{index, index + 1}}).to(Device{}), 0);
      const double printed = std::stod(data_["expected"][i].get<std::string>());
      const double exact = is_floating(dtype_) ? detail::round_to(dtype_, printed) : printed;
      if (data_["decimals"].is_null() || actual == exact) {
        EXPECT_EQ(actual, exact) << index;
      } else {
        EXPECT_NEAR(actual, printed, 0.5 * std::pow(10, -data_["decimals"].get<int>())) << index;
      }
    }
  }

  void check_dropout(Generator& generator) const {
    const auto [y, mask] = generator.dropout(ramp(shape_, dtype_).to(device_), data_["args"]["p"]);
    if (data_.contains("sha256")) {
      EXPECT_EQ(sha256(y), data_["sha256"].get<std::string>());
      EXPECT_EQ(sha256(mask), data_["mask_sha256"].get<std::string>());
      return;
    }
    const Tensor kept = unpack_mask(mask, shape_).to(Device{});
    const std::span<bool> flags = kept.values<bool>();
    std::vector<size_t> dropped;
    for (size_t i = 0; i < flags.size(); ++i) {
      if (!flags[i]) dropped.push_back(i);
    }
    ASSERT_GE(dropped.size(), 3);
    EXPECT_EQ(json(std::vector(dropped.begin(), dropped.begin() + 3)), data_["first_dropped"]);
    EXPECT_EQ(json(std::vector(dropped.end() - 3, dropped.end())), data_["last_dropped"]);
  }

  const json& data_;
  Device device_;
  Shape shape_;
  DType dtype_;
};

void check_all(const char* group, Device device = {}) {
  std::ifstream file("data/known_answers.json");
  ASSERT_TRUE(file) << "run the tests from the folder tests/";
  const json cases = json::parse(file)[group];
  ASSERT_GE(cases.size(), 14);
  for (const json& data : cases) {
    SCOPED_TRACE(data["id"].get<std::string>());
    Case(data, device).check();
  }
}

TEST(KnownAnswers, RecordedOnGpus) {
  for_each_target([] { check_all("recorded"); });
}

TEST(KnownAnswers, DerivedFromTheSource) {
  for_each_target([] { check_all("derived"); });
}

TEST(CudaOnHost, KnownAnswers) {
  const HostDriverScope driver(5, 256);
  check_all("recorded", Device::cuda());
  check_all("derived", Device::cuda());
}

TEST(Gpu, KnownAnswers) {
  if (cuda_device_count() == 0) GTEST_SKIP() << "no GPU";
  check_all("recorded", Device::cuda());
  check_all("derived", Device::cuda());
}

}  // namespace
}  // namespace samebits::test
