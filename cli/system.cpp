#include "system.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstring>
#include <system_error>

#ifdef _WIN32
#include <windows.h>
#else
#include <sys/mman.h>
#endif

#include "formats.hpp"

namespace samebits::cli {

#ifdef _WIN32

constexpr int kPlainBytes = O_BINARY;
constexpr std::array kEndingSignals = {SIGINT, SIGTERM, SIGBREAK};

bool flush_to_disk(int file) { return _commit(file) == 0; }

std::shared_ptr<void> map_bytes(int file, size_t size) {
  auto* handle = reinterpret_cast<HANDLE>(_get_osfhandle(file));
  HANDLE mapping = CreateFileMapping(handle, nullptr, PAGE_READONLY, 0, 0, nullptr);
  void* data = mapping == nullptr ? nullptr : MapViewOfFile(mapping, FILE_MAP_READ, 0, 0, size);
  const auto error = static_cast<int>(GetLastError());
  if (mapping != nullptr) CloseHandle(mapping);
  if (data == nullptr) fail_value(std::system_category().message(error));
  return {data, UnmapViewOfFile};
}

#else

constexpr int kPlainBytes = O_CLOEXEC;
constexpr std::array kEndingSignals = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGPIPE};

bool flush_to_disk(int file) { return fsync(file) == 0 || errno == EINVAL; }

std::shared_ptr<void> map_bytes(int file, size_t size) {
  void* data = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, file, 0);
  if (data == MAP_FAILED) fail_value(std::strerror(errno));
  return {data, [size](void* mapped) { munmap(mapped, size); }};
}

#endif

int open_to_read(const std::string& path) { return open(path.c_str(), O_RDONLY | kPlainBytes); }

int standard_input() {
#ifdef _WIN32
  _setmode(STDIN_FILENO, O_BINARY);
#endif
  return STDIN_FILENO;
}

int create_to_write(const std::string& path) {
  return open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | kPlainBytes, 0666);
}

void handle_ending_signals(void (*handler)(int)) {
  for (const int number : kEndingSignals) {
    // Under nohup, or in a shell's background, a signal stays ignored.
    if (std::signal(number, handler) == SIG_IGN) std::signal(number, SIG_IGN);
  }
#ifdef SIGXFSZ
  // A limit on file size then fails the write, as a full disk does.
  std::signal(SIGXFSZ, SIG_IGN);
#endif
}

}  // namespace samebits::cli
