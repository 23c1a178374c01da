#include <random>

#include "core/overlap.hpp"
#include "exec/noise_shape.hpp"
#include "families/tfjs/dropout_plan.hpp"
#include "families/tfjs/generated/bodies.hpp"

namespace samebits::detail::tfjs {
namespace {

/// Converts UTF-8. Encoded surrogates pass, because a JavaScript string can hold one alone.
std::u16string to_utf16(std::string_view text) {
  constexpr std::array<char32_t, 4> kSmallest = {0, 0x80, 0x800, 0x10000};
  std::u16string units;
  for (size_t i = 0; i < text.size();) {
    const size_t start = i;
    const auto lead = static_cast<uint8_t>(text[i++]);
    const size_t following = lead < 0x80 ? 0 : lead < 0xE0 ? 1 : lead < 0xF0 ? 2 : 3;
    char32_t point = following == 0 ? lead : lead & (0x3F >> following);
    while (i <= start + following && i < text.size() && (text[i] & 0xC0) == 0x80) {
      point = point << 6 | (text[i++] & 0x3F);
    }
    if (i != start + following + 1 || (lead & 0xC0) == 0x80 || lead > 0xF4 ||
        point < kSmallest[following] || point > 0x10FFFF) {
      fail_value("seed must be UTF-8, but byte ", start, " starts no character");
    }
    if (point >= 0x10000) {
      units += static_cast<char16_t>(0xD800 + ((point - 0x10000) >> 10));
      point = 0xDC00 + point % 0x400;
    }
    units += static_cast<char16_t>(point);
  }
  return units;
}

std::u16string seed_text(const TfjsSeed& seed) {
  if (const auto* units = std::get_if<std::u16string>(&seed)) return *units;
  if (const auto* text = std::get_if<std::string>(&seed)) return to_utf16(*text);
  if (const auto* number = std::get_if<double>(&seed)) return to_utf16(javascript_text(*number));
  std::random_device entropy;
  return to_utf16(concat(entropy(), " ", entropy(), " ", entropy()));
}

void check_rate(double rate) {
  if (!(rate >= 0 && rate < 1)) fail_value("rate must be in [0, 1), got ", rate);
}

Shape result_shape(const Shape& noise, const Shape& x) {
  const std::optional<Shape> shape = broadcast(noise, x);
  if (!shape) fail_value("noise_shape must broadcast with x's shape ", x, ", got ", noise);
  return *shape;
}

}  // namespace

Tensor draw_tfjs_dropout(const Tensor& x, double rate, const TfjsDropoutOptions& options) {
  Call call(options.execution);
  call.input("x", x, kFloat32);
  check_rate(rate);
  if (rate == 0) {
    // TF.js returns before it looks at the noise shape or the seed.
    Tensor y = call.output(options.out, x.shape(), DType::Float32);
    check_overlap(y, "x", x, InPlace::Allowed);
    if (!same_elements(x, y)) call.run(Copy{x, y});
    return y;
  }
  const Shape noise = fill_noise_shape(options.noise_shape, x.shape());
  const Shape shape = result_shape(noise, x.shape());
  const DropoutPlan plan = plan_dropout(seed_alea(seed_text(options.seed)), rate, noise.count());
  Tensor y = call.output(options.out, shape, DType::Float32);
  const Tensor expanded = expand(x, shape);
  check_overlap(y, "x", expanded, InPlace::Allowed);
  if (y.size() > 0) call.run(Dropout{plan, draw_of_position(noise, shape), expanded, y});
  return y;
}

OutputShapes infer_tfjs_dropout(const Arguments& arguments) {
  const double rate = arguments.get<double>("rate");
  check_rate(rate);
  const std::optional<Shape>& x = arguments.info("x").shape;
  if (!x || rate == 0) return {x};
  return {result_shape(fill_noise_shape(arguments.optional_sizes("noise_shape"), *x), *x)};
}

}  // namespace samebits::detail::tfjs
