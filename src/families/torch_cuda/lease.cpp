#include "families/torch_cuda/lease.hpp"

#include <exception>

#include "core/errors.hpp"
#include "families/torch_cuda/layout.hpp"

namespace samebits::detail::torch_cuda {
namespace {

/// The resident threads that a call assumes if it names no card. All cards that hold at least this
/// many agree on a tensor of up to this many draws.
constexpr int64_t kPortableDraws = 16384;

}  // namespace

void check_offset(uint64_t offset) {
  if (offset % 4 != 0) fail_value("offset must be a multiple of 4, got ", offset);
}

GeneratorLease::GeneratorLease(const Stream& stream, const Caller* caller)
    : stream_(stream), release_(release_for(TorchRelease(stream.torch_version), caller)) {
  if (!stream.gpu.empty()) gpu_ = find_gpu(stream.gpu);
}

GeneratorLease::~GeneratorLease() {
  if (increment_ == 0 || std::uncaught_exceptions() == exceptions_) return;
  const std::lock_guard lock(generator_mutex());
  if (generator_->seed.bits == reserved_.seed &&
      generator_->offset == reserved_.offset + increment_) {
    generator_->offset = reserved_.offset;
  }
}

int64_t GeneratorLease::resident_threads(int64_t count) const {
  if (gpu_) return gpu_->sms * (gpu_->threads_per_sm / kThreadsPerBlock) * kThreadsPerBlock;
  if (count > kPortableDraws) {
    fail_value("gpu is needed: the tensor has ", count, " draws, and above ", kPortableDraws,
               " PyTorch's numbers can depend on the card. Name one, such as 'A100'");
  }
  return kPortableDraws;
}

void GeneratorLease::require_aligned_offset() const {
  if (generator_ == nullptr) check_offset(stream_.offset);
}

Cursor GeneratorLease::reserve(uint64_t increment) {
  if (generator_ == nullptr) return {stream_.seed.bits, stream_.offset};
  exceptions_ = std::uncaught_exceptions();
  const std::lock_guard lock(generator_mutex());
  reserved_ = {generator_->seed.bits, generator_->offset};
  increment_ = (increment + 3) / 4 * 4;
  generator_->offset += increment_;
  return reserved_;
}

}  // namespace samebits::detail::torch_cuda
