#include "ops/draws.hpp"

#include <pthread.h>

#include <charconv>
#include <exception>

#include "core/errors.hpp"
#include "streams/layout.hpp"

namespace samebits::detail {
namespace {

constexpr int kOldestMinor = 1;
constexpr int kNewestMinor = 10;
/// Every listed GPU holds at least this many threads.
constexpr int64_t kPortableDraws = 16384;

std::mutex mutex;
// A child must not inherit the lock from a thread that it does not have.
[[maybe_unused]] const int fork_handlers =
    pthread_atfork([] { mutex.lock(); }, [] { mutex.unlock(); }, [] { mutex.unlock(); });

}  // namespace

std::mutex& generator_mutex() { return mutex; }

TorchRules TorchRules::of(std::string_view version) {
  const char* end = version.data() + version.size();
  int major = 0;
  int minor = 0;
  auto parsed = std::from_chars(version.data(), end, major);
  const bool dotted = parsed.ec == std::errc() && parsed.ptr != end && *parsed.ptr == '.';
  if (dotted) parsed = std::from_chars(parsed.ptr + 1, end, minor);
  if (!dotted || parsed.ec != std::errc() ||
      (parsed.ptr != end && *parsed.ptr != '.' && *parsed.ptr != '+')) {
    fail_value("torch_version must look like '2.6' or '2.10.0+cu128', got '", version, "'");
  }
  if (major < 2 || (major == 2 && minor < kOldestMinor)) {
    fail_value("torch_version must be 2.", kOldestMinor, " or later, got '", version, "'");
  }
  if (major > 2 || minor > kNewestMinor) {
    fail_value("torch_version '", version, "' is newer than 2.", kNewestMinor,
               ", the newest release whose rules are known");
  }
  return {minor >= 5, minor >= 6, minor >= 7, minor >= 7};
}

void check_offset(uint64_t offset) {
  if (offset % 4 != 0) fail_value("offset must be a multiple of 4, got ", offset);
}

Draws::Draws(const Stream& stream) : stream_(stream), rules_(TorchRules::of(stream.torch_version)) {
  if (!stream.gpu.empty()) gpu_ = find_gpu(stream.gpu);
}

Draws::~Draws() {
  if (increment_ == 0 || std::uncaught_exceptions() == exceptions_) return;
  const std::lock_guard lock(mutex);
  if (generator_->seed.bits == reserved_.seed &&
      generator_->offset == reserved_.offset + increment_) {
    generator_->offset = reserved_.offset;
  }
}

int64_t Draws::resident_threads(int64_t count) const {
  if (gpu_) return gpu_->sms * (gpu_->threads_per_sm / kThreadsPerBlock) * kThreadsPerBlock;
  if (count > kPortableDraws) {
    fail_value("gpu is needed: the tensor has ", count, " draws, and above ", kPortableDraws,
               " PyTorch's numbers can depend on the card. Name one, such as 'A100'");
  }
  return kPortableDraws;
}

void Draws::require_aligned_offset() const {
  if (generator_ == nullptr) check_offset(stream_.offset);
}

Cursor Draws::reserve(uint64_t increment) {
  if (generator_ == nullptr) return {stream_.seed.bits, stream_.offset};
  exceptions_ = std::uncaught_exceptions();
  const std::lock_guard lock(mutex);
  reserved_ = {generator_->seed.bits, generator_->offset};
  increment_ = (increment + 3) / 4 * 4;
  generator_->offset += increment_;
  return reserved_;
}

}  // namespace samebits::detail
