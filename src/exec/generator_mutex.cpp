#include "exec/generator_mutex.hpp"

#ifndef _WIN32
#include <pthread.h>
#endif

namespace samebits::detail {
namespace {

std::mutex state_mutex;

#ifndef _WIN32
[[maybe_unused]] const int mutex_fork_handlers = pthread_atfork(
    [] { state_mutex.lock(); }, [] { state_mutex.unlock(); }, [] { state_mutex.unlock(); });
#endif

}  // namespace

std::mutex& generator_mutex() { return state_mutex; }

}  // namespace samebits::detail
