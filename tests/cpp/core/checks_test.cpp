// What only a C++ caller can get wrong. The Python tests cover the operators' other checks.

#include <random>
#include <set>

#include "core/index_map.hpp"
#include "core/overlap.hpp"
#include "support.hpp"

namespace samebits::test {
namespace {

std::multiset<const uint8_t*> bytes_of(const Tensor& tensor) {
  std::multiset<const uint8_t*> bytes;
  for (int64_t i = 0; i < tensor.size(); ++i) {
    for (int k = 0; k < item_size(tensor.dtype()); ++k)
      bytes.insert(detail::Elements::of(tensor).at(i) + k);
  }
  return bytes;
}

TEST(Overlap, AgreesWithListingEveryByte) {
  std::vector<uint8_t> memory(2000);
  std::mt19937 random(6);
  const auto any_view = [&] {
    Shape shape;
    Shape strides;
    for (uint32_t rank = random() % 4; rank > 0; --rank) {
      shape.push_back(static_cast<int64_t>(random() % 5));
      strides.push_back(static_cast<int64_t>(random() % 61) - 30);
    }
    return Tensor(&memory[950 + random() % 60], random() % 2 == 0 ? DType::Float32 : DType::UInt8,
                  shape, strides);
  };
  for (int i = 0; i < 5000; ++i) {
    const Tensor a = any_view();
    const Tensor b = any_view();
    const auto mine = bytes_of(a);
    const auto theirs = bytes_of(b);
    ASSERT_EQ(detail::overlaps(a, b),
              std::any_of(mine.begin(), mine.end(), [&](auto* p) { return theirs.contains(p); }));
    const bool repeats = std::adjacent_find(mine.begin(), mine.end()) != mine.end();
    ASSERT_TRUE(!repeats || detail::overlaps_itself(a));
  }
}

TEST(Tensor, RefusesWhatItCannotBe) {
  const float constant[2] = {};
  EXPECT_TRUE(fails([&] { normal({2}, {}, {.out = Tensor::view(constant, {2})}); },
                    ErrorKind::Value, {"normal: out is read-only"}));
  EXPECT_TRUE(
      fails([] { Tensor::view(static_cast<float*>(nullptr), {2}); }, ErrorKind::Value, {"null"}));
  EXPECT_TRUE(fails(
      [] {
        Tensor::empty({1LL << 40, 1LL << 40}, DType::Bool);
      },
      ErrorKind::Value, {"overflows"}));
  EXPECT_TRUE(fails([] { Shape(std::vector<int64_t>(17, 1)).count(); }, ErrorKind::Value,
                    {"at most 16 axes"}));
  EXPECT_TRUE(
      fails([] { dropout({}, 0.5, {}); }, ErrorKind::Value, {"dropout: x must be a tensor"}));
  const Tensor x = ramp({2, 2});
  EXPECT_TRUE(fails([&] { x.values<double>(); }, ErrorKind::Type, {"float32, not float64"}));
  EXPECT_TRUE(fails([&] { x.to(DType::Int32); }, ErrorKind::Type, {"float32", "int32"}));
}

TEST(Execution, ResultsComeFromTheCallersAllocator) {
  std::array<float, 4> memory{};
  const Execution execution{
      .allocate = [&](const Shape&, DType, Device) { return Tensor::view(memory.data(), {4}); }};
  EXPECT_EQ(normal({4}, {}, {.execution = execution}).data(), memory.data());
  EXPECT_EQ(memory[0], -0.9246624F);
  EXPECT_TRUE(fails([&] { normal({5}, {}, {.execution = execution}); }, ErrorKind::Value,
                    {"allocate must give", "[5]"}));
}

TEST(TfjsDropout, SeedsAreTextInEitherEncoding) {
  const Tensor x = ramp({200});
  const auto with = [&](const TfjsSeed& seed) { return tfjs_dropout(x, 0.5, {.seed = seed}); };
  EXPECT_TRUE(
      same_bits(with("a\xC3\xA9\xE2\x82\xAC\xF0\x9F\x98\x80"), with(u"a\u00E9\u20AC\U0001F600")));
  EXPECT_TRUE(same_bits(with(42.0), with("42")));
  for (const char* broken :
       {"\xFF", "a\x80", "\xC3", "\xC0\x80", "\xE2\x82z", "\xF4\x90\x80\x80"}) {
    EXPECT_TRUE(fails([&] { with(broken); }, ErrorKind::Value, {"seed must be UTF-8"}));
  }
}

TEST(Registry, ChecksAttributeTypesAndListLengths) {
  const ops::Tensors inputs{{"x", {ramp({3})}}};
  EXPECT_TRUE(fails(
      [&] {
        ops::run("TfjsDropout", inputs, {{"rate", "half"}});
      },
      ErrorKind::Type, {"rate must be a number, got 'half'"}));
  EXPECT_TRUE(fails(
      [&] {
        ops::run("TfjsDropout", {{"x", {ramp({3}), ramp({3})}}}, {{"rate", 0.5}});
      },
      ErrorKind::Value, {"x must be one tensor"}));
  EXPECT_TRUE(fails(
      [&] {
        ops::run("TfjsDropout", inputs, {{"rate", 0.5}}, {.region = {{0, 1}}});
      },
      ErrorKind::Value, {"region"}));
  EXPECT_TRUE(
      same_bits(ops::run("TfjsDropout", inputs, {{"rate", int64_t{0}}}).at("y")[0], ramp({3})));
}

}  // namespace
}  // namespace samebits::test
