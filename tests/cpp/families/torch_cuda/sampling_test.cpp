// The known answers of sampling and attention that need no model. Python has the rest.

#include <fstream>
#include <nlohmann/json.hpp>

#include "families/torch_cuda/cpu/kernels.hpp"
#include "families/torch_cuda/multinomial.hpp"
#include "support.hpp"

namespace samebits::test {
namespace {

using namespace detail;
using namespace detail::torch_cuda;
using nlohmann::json;

json cases_of(const std::string& name) {
  return json::parse(std::ifstream("data/" + name + ".json"))["cases"];
}

Generator generator_of(const json& data) {
  const json resident = data.value("resident_threads", json());
  return Generator({data["seed"].get<uint64_t>(), data["offset"],
                    resident.is_null() ? "" : std::to_string(resident.get<int>() / 256) + "x256",
                    data.value("release", kDefaultTorchVersion)});
}

template <class F>
Tensor tabulated(const Shape& shape, DType dtype, const F& value) {
  const Tensor x = Tensor::empty(shape, DType::Float64);
  for (int64_t i = 0; i < x.size(); ++i) x.values<double>()[i] = value(static_cast<double>(i));
  return x.to(dtype);
}

Tensor unit_results(const json& data) {
  const simd::Kernels& kernels = simd::kernels();
  const auto unit = data["op"] == "lg2"   ? kernels.log2s
                    : data["op"] == "ex2" ? kernels.exp2s
                                          : kernels.reciprocals;
  const auto first =
      static_cast<uint32_t>(std::stoul(data["first_bits"].get<std::string>(), nullptr, 16));
  const int64_t count = data["count"];
  const Tensor y = Tensor::empty({round_up(count, simd::kTile)}, DType::Float32);
  float* x = y.values<float>().data();
  for (int64_t i = 0; i < y.size(); ++i)
    x[i] = bit_cast<float>(first + data["step"].get<uint32_t>() * low_word(std::min(i, count - 1)));
  for (int64_t i = 0; i < y.size(); i += simd::kTile) unit(x + i, simd::kTile, x + i);
  return y.slice({{0, count}});
}

/// The noise of rrelu, which is 1 where x is positive.
Tensor rrelu_noise(Generator& generator, const Shape& shape, DType dtype,
                   const Execution& execution) {
  const Tensor slopes =
      generator.rrelu_slope(shape, {.dtype = dtype, .execution = execution}).to(Device{});
  return tabulated(shape, dtype, [&](double i) {
    return std::fmod(i, 251) > 125 ? 1 : value_at(slopes, static_cast<int64_t>(i));
  });
}

Tensor derived_result(Generator& generator, const json& data, Device device) {
  const std::string op = data["op"];
  const Shape shape = data["shape"].get<std::vector<int64_t>>();
  const DType dtype = parse_dtype(data.value("dtype", "bool"));
  const json args = data.value("args", json::object());
  const Execution on{.device = device};
  const auto input = [&](auto value) { return tabulated(shape, dtype, value).to(device); };
  if (op == "exponential") return generator.exponential(shape, {args["rate"], dtype, {}, {}, on});
  if (op == "geometric") return generator.geometric(shape, args["p"], {dtype, {}, {}, on});
  if (op == "log_normal")
    return generator.log_normal(shape, {args["mean"], args["std"], dtype, {}, {}, on});
  if (op == "cauchy")
    return generator.cauchy(shape, {args["median"], args["sigma"], dtype, {}, {}, on});
  if (op == "rrelu") return rrelu_noise(generator, shape, dtype, on);
  if (op == "poisson") return generator.poisson(input([](double i) { return i / 4; }));
  if (op == "standard_gamma")
    return generator.standard_gamma(input([](double i) { return 1 + i / 64; }));
  if (op == "multinomial") {
    return generator.multinomial(input([](double i) { return std::fmod(37 * i, 101) / 128; }),
                                 {args["num_samples"], args["replacement"]});
  }
  const std::string backend = op.substr(0, op.find('_'));
  return unpack_mask(generator.attention_dropout_mask(shape, args["p"], backend, {{}, on}), shape);
}

void check_derived(Device device) {
  const json cases = cases_of("sampling_derived");
  ASSERT_GE(cases.size(), 38);
  for (const json& data : cases) {
    SCOPED_TRACE(data.dump());
    if (data.contains("first_bits")) {
      EXPECT_EQ(sha256(unit_results(data)), data["sha256"].get<std::string>());
      continue;
    }
    Generator generator = generator_of(data);
    EXPECT_EQ(sha256(derived_result(generator, data, device)),
              data.value("noise_sha256", data["sha256"]).get<std::string>());
    EXPECT_EQ(generator.offset(), data["next_offset"]);
  }
}

TEST(KnownAnswers, SamplingDerivedFromTheSource) {
  for_each_target([] { check_derived({}); });
}

TEST(CudaOnHost, SamplingKnownAnswers) {
  const HostDriverScope driver(5, 256);
  check_derived(Device::cuda());
}

TEST(Gpu, SamplingKnownAnswers) {
  if (cuda_device_count() == 0) GTEST_SKIP() << "no GPU";
  check_derived(Device::cuda());
}

TEST(KnownAnswers, ExponentialsRecordedOnGpus) {
  int checked = 0;
  for (const json& data : cases_of("sampling_recorded")) {
    if (data["op"] != "exponential" || data["dtype"] != "float32") continue;
    const Shape flat{Shape(data["shape"].get<std::vector<int64_t>>()).count()};
    for (size_t i = 0; i < data["indices"].size(); ++i, ++checked) {
      const int64_t index = data["indices"][i];
      for_each_target([&] {
        const Tensor y = generator_of(data).exponential(flat, {.region = {{index, index + 1}}});
        EXPECT_EQ(value_at(y, 0), std::stof(data["expected"][i].get<std::string>()));
      });
    }
  }
  EXPECT_EQ(checked, 39);
}

TEST(KnownAnswers, TheOrderOfTiesRecordedOnAGpu) {
  const json cases = cases_of("sampling_recorded");
  const json& data =
      *std::find_if(cases.begin(), cases.end(), [](const json& c) { return c["op"] == "topk"; });
  std::vector<SortEntry> entries;
  for (const double score : data["input"])
    entries.push_back(score_entry(score, std::ssize(entries)));
  std::sort(entries.begin(), entries.end());
  std::vector<int64_t> order(data["args"]["k"].get<size_t>());
  order_winners(entries.data(), std::ssize(order),
                [&](int64_t i, int64_t column) { order[i] = column; });
  EXPECT_EQ(json(order), data["expected"]);
}

/// How many of every step-th word could tie the bar with a weight that the race would pass over.
int64_t missed_contenders(uint64_t step) {
  int64_t missed = 0;
  for (const auto& [version, dtype] : {std::pair{"2.15", DType::Float32},
                                       {"2.15", DType::Float16},
                                       {"2.15", DType::BFloat16},
                                       {"2.16", DType::Float32}}) {
    const Exponential noise = Exponential::of(TorchRelease(version), dtype, 1);
    // Small draws come from words near an end, so those are all tried.
    for (uint64_t word = 0; word <= UINT32_MAX;
         word += word < 1 << 16 || word > UINT32_MAX - (1 << 17) ? 1 : step) {
      const double draw = decode_double(noise.value({low_word(word), 0, 0, 0}, 0), dtype);
      // No weight below this has a score that rounds up to 1.
      const auto weight = static_cast<float>(draw * (1 - std::ldexp(1.0, -float_digits(dtype))));
      missed +=
          is_contender(bit_cast<uint32_t>(weight), low_word(word), noise.of_complement, 1) ? 0 : 1;
    }
  }
  return missed;
}

TEST(MultinomialTopk, TheBoundPassesOverNoWinnerOnASample) {
  EXPECT_EQ(missed_contenders(32'003), 0);
}

// The bound reads a word's top 24 bits, and a draw rounds it to 24 bits.
TEST(MultinomialTopk, DISABLED_TheBoundPassesOverNoWinner) { EXPECT_EQ(missed_contenders(61), 0); }

}  // namespace
}  // namespace samebits::test
