#include <algorithm>

#include "core/memory.hpp"
#include "core/threads.hpp"
#include "exec/cpu/masks.hpp"
#include "families/tfjs/cpu/kernels.hpp"
#include "families/tfjs/dropout_plan.hpp"

namespace samebits::detail::tfjs {
namespace {

/// The draws of one vector lane: enough to repay its jump, and few enough to stay in L1.
constexpr int kLaneDraws = 4096;
constexpr int kBlockDraws = kAleaLanes * kLaneDraws;

/// For each block of the draws begin to end, calls f(its first draw, its size, its packed bits).
template <class F>
void draw_bits(const DropoutPlan& plan, int64_t threshold, int64_t begin, int64_t end, const F& f) {
  const auto steps = static_cast<int>(
      std::min<int64_t>(kLaneDraws, round_up(ceil_div(end - begin, kAleaLanes), 64)));
  const AleaJump next_lane(steps);
  Alea state = AleaJump(begin).from(plan.state);
  cpu::for_each_block(begin, end, kAleaLanes * steps, [&](int64_t first, int count) {
    std::array<Alea, kAleaLanes> states{};
    for (int lane = 0; lane * steps < count; ++lane) {
      states[lane] = state;
      state = next_lane.from(state);
    }
    alignas(64) uint8_t bits[kBlockDraws / 8];
    kernels().alea_bits(states, steps, threshold, bits);
    f(first, count, bits);
  });
}

Tensor whole_mask(const DropoutPlan& plan, int64_t threshold) {
  Tensor mask = host_tensor({packed_mask_bytes(plan.count)}, DType::UInt8);
  auto* bytes = static_cast<uint8_t*>(mask.data());
  parallel_for(plan.count, kBlockDraws, [&](int64_t begin, int64_t end) {
    draw_bits(plan, threshold, begin, end, [&](int64_t first, int count, const uint8_t* bits) {
      std::memcpy(bytes + first / 8, bits, (count + 7) / 8);
    });
  });
  cpu::clear_padding(mask, plan.count);
  return mask;
}

/// Only rates below 1e-7 can double an element, so this need not be fast.
void apply_with_doubling(const DropoutPlan& plan, const IndexMap& draws, const Tensor& x,
                         const Tensor& y) {
  const Tensor kept = whole_mask(plan, plan.kept_from);
  const Tensor doubled = whole_mask(plan, plan.doubled_from);
  const Elements from = Elements::of(x);
  const Elements to = Elements::of(y);
  parallel_for(y.size(), cpu::kMaskGrain, [&](int64_t begin, int64_t end) {
    for (int64_t i = begin; i < end; ++i) {
      const int64_t draw = draws.at(i);
      const int factor = int{mask_bit(static_cast<uint8_t*>(kept.data()), draw)} +
                         int{mask_bit(static_cast<uint8_t*>(doubled.data()), draw)};
      const uint64_t product =
          scale_element(load<uint32_t>(from.at(i)), DType::Float32, factor, plan.scale);
      store(to.at(i), static_cast<uint32_t>(product));
    }
  });
}

}  // namespace

void Dropout::on_cpu() const {
  if (plan.doubled_from != DropoutPlan::kNever) return apply_with_doubling(plan, draws, x, y);
  if (!draws.is_one_run()) {
    return ApplyMask{whole_mask(plan, plan.kept_from), draws, plan.scale, x, y}.on_cpu();
  }
  const cpu::MaskApplier applier(x, y, plan.scale);
  parallel_for(y.size(), kBlockDraws, [&](int64_t begin, int64_t end) {
    draw_bits(plan, plan.kept_from, begin, end, [&](int64_t first, int count, const uint8_t* bits) {
      cpu::for_each_block(0, count, cpu::kMaskBlock, [&](int64_t i, int length) {
        applier.apply(first + i, length, bits + i / 8);
      });
    });
  });
}

}  // namespace samebits::detail::tfjs
