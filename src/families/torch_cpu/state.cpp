#include "families/torch_cpu/state.hpp"

#include "core/errors.hpp"
#include "core/portable.hpp"

namespace samebits::detail::torch_cpu {
namespace {

// Where each field begins. The engine's words have 8 bytes each.
constexpr int kSeed = 0;
constexpr int kLeft = 8;
constexpr int kSeeded = 12;
constexpr int kNext = 16;
constexpr int kWords = 24;
constexpr int kSpare = 5024;
constexpr int kHasSpare = 5040;
constexpr int kSpare32 = 5048;
constexpr int kHasSpare32 = 5052;

}  // namespace

State State::decode(std::span<const uint8_t> bytes) {
  if (bytes.size() != kBytes) {
    fail_value("state must be the ", kBytes, " bytes of torch.get_rng_state(), got ", bytes.size(),
               bytes.size() == 16 ? ", which is the size of a CUDA generator's" : "");
  }
  const uint8_t* data = bytes.data();
  if (load<int32_t>(data + kSeeded) == 0) fail_value("state is corrupt: it is marked as unseeded");
  const auto left = load<int32_t>(data + kLeft);
  const auto next = load<uint32_t>(data + kNext);
  if (left < 1 || left > Mt19937::kWords || int64_t{left} - 1 + next > Mt19937::kWords) {
    fail_value("state is corrupt: its counters, left = ", left, " and next = ", next,
               ", do not point into its ", Mt19937::kWords, " words");
  }
  State state{load<uint64_t>(data + kSeed), {{}, left, static_cast<int>(next)}};
  for (int j = 0; j < Mt19937::kWords; ++j)
    state.engine.x[j] = load<uint32_t>(data + kWords + 8 * j);
  if (load<int32_t>(data + kHasSpare) != 0) state.spare = load<double>(data + kSpare);
  if (data[kHasSpare32] != 0) state.spare32 = load<float>(data + kSpare32);
  return state;
}

std::array<uint8_t, State::kBytes> State::encode() const {
  std::array<uint8_t, kBytes> bytes{};
  uint8_t* data = bytes.data();
  store(data + kSeed, seed);
  store<int32_t>(data + kLeft, engine.left);
  store<int32_t>(data + kSeeded, 1);
  store<int32_t>(data + kNext, engine.next);
  for (int j = 0; j < Mt19937::kWords; ++j) store(data + kWords + 8 * j, engine.x[j]);
  store(data + kSpare, spare.value_or(0));
  store<int32_t>(data + kHasSpare, spare ? 1 : 0);
  store(data + kSpare32, spare32.value_or(0));
  data[kHasSpare32] = spare32 ? 1 : 0;
  return bytes;
}

}  // namespace samebits::detail::torch_cpu
