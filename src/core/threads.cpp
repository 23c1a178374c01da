#include "core/threads.hpp"

#include <algorithm>
#include <atomic>
#include <exception>

#include "core/errors.hpp"
#include "core/float_environment.hpp"
#include "core/fork.hpp"
#include "core/interrupts.hpp"
#include "core/portable.hpp"
#include "samebits/runtime.hpp"

#ifdef _OPENMP
#include <omp.h>
#endif

namespace samebits {
namespace {

constexpr int kMaxThreads = 1024;
std::atomic<int> requested_threads{0};

}  // namespace

void set_num_threads(int count) {
  if (count < 0 || count > kMaxThreads) {
    detail::fail_value("set_num_threads: n must be from 1 to ", kMaxThreads,
                       ", or 0 for the default, got ", count);
  }
  requested_threads = count;
}

int num_threads() {
#ifdef _OPENMP
  // libgomp's threads do not survive a fork, and it would wait for them for ever.
  if (detail::fork_depth() > 0) return 1;
  const int requested = requested_threads;
  return requested > 0 ? requested : std::min(omp_get_max_threads(), kMaxThreads);
#else
  return 1;
#endif
}

void detail::parallel_for(int64_t count, int64_t grain, FunctionRef<void(int64_t, int64_t)> body) {
  // Several chunks a thread, so that a core that is busy elsewhere does not hold up the rest.
  constexpr int kChunksPerThread = 16;
  // Between chunks, the calling thread can be interrupted.
  constexpr int kMostGrains = 256;
  const int64_t threads = count / 2 < grain ? 1 : std::min<int64_t>(num_threads(), count / grain);
  if (threads == 1 && count / kMostGrains <= grain) {
    if (count > 0) body(0, count);
    return;
  }
  const int64_t chunk =
      grain *
      std::min<int64_t>(ceil_div(ceil_div(count, threads * kChunksPerThread), grain), kMostGrains);
  std::atomic<int64_t> next{0};
  std::exception_ptr interruption;
#ifdef _OPENMP
#pragma omp parallel num_threads(static_cast <int>(threads))
#endif
  {
    const DefaultFloatEnvironment environment;
    for (int64_t begin = next.fetch_add(chunk); begin < count; begin = next.fetch_add(chunk)) {
      body(begin, std::min(count, begin + chunk));
      try {
        Interruptible::poll();
      } catch (...) {
        interruption = std::current_exception();
        next = count;
      }
    }
  }
  if (interruption) std::rethrow_exception(interruption);
}

}  // namespace samebits
