#include "output.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cctype>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <utility>

namespace samebits::cli {
namespace {

namespace fs = std::filesystem;

constexpr auto kUpdateInterval = std::chrono::milliseconds(100);

// The handler's view of the temporary file.
std::string temporary_name;
std::atomic<const char*> temporary{nullptr};

void remove_temporary() {
  // Cleared only afterwards: a second signal, on another thread, may end the process in between.
  if (const char* name = temporary) unlink(name);
  temporary = nullptr;
}

extern "C" void on_signal(int number) {
  remove_temporary();
  std::signal(number, SIG_DFL);
  std::raise(number);
}

void handle_signals() {
  for (const int number : {SIGINT, SIGTERM, SIGHUP, SIGQUIT}) {
    // Under nohup, or in a shell's background, a signal stays ignored.
    if (std::signal(number, on_signal) == SIG_IGN) std::signal(number, SIG_IGN);
  }
  // A limit on file size then fails the write, as a full disk does.
  std::signal(SIGXFSZ, SIG_IGN);
}

mode_t default_mode() {
  const mode_t mask = umask(0);
  umask(mask);
  return 0666 & ~mask;
}

}  // namespace

std::string header_for(const std::string& path, std::span<const TensorHeader> tensors) {
  std::string lower = path;
  std::transform(lower.begin(), lower.end(), lower.begin(),
                 [](unsigned char c) { return static_cast<char>(std::tolower(c)); });
  if (lower.ends_with(".safetensors")) return safetensors_header(tensors);
  if (!lower.ends_with(".npy"))
    fail_value("the output must end in .npy or .safetensors, got '", path, "'");
  if (tensors.size() != 1) {
    fail_value("a .npy file holds one tensor, and there are ", tensors.size(),
               "; write a .safetensors file");
  }
  if (tensors[0].dtype == DType::BFloat16)
    fail_value("a .npy file cannot hold bfloat16; write a .safetensors file");
  return npy_header(tensors[0]);
}

OutputFile::OutputFile(const std::string& path, int64_t bytes)
    : path_(path), total_(bytes), next_update_(std::chrono::steady_clock::now() + kUpdateInterval) {
  std::error_code error;
  const fs::path target = fs::weakly_canonical(fs::absolute(path), error);
  if (error) fail(error.message());
  target_ = target;
  struct stat existing {};
  const bool exists = stat(target_.c_str(), &existing) == 0;
  if (exists && !S_ISREG(existing.st_mode)) fail("it is not a regular file");
  if (exists && access(target_.c_str(), W_OK) != 0) fail(std::strerror(errno));
  struct statvfs disk {};
  if (statvfs(target.parent_path().c_str(), &disk) != 0) fail(std::strerror(errno));
  if (disk.f_blocks > 0 && static_cast<uint64_t>(bytes) / disk.f_frsize > disk.f_bfree) {
    fail(concat("it needs ", bytes, " bytes, and the disk has space for ",
                disk.f_bavail * disk.f_frsize));
  }

  handle_signals();
  temporary_name = target.parent_path() / ".samebits-XXXXXX";
  temporary = temporary_name.c_str();
  file_ = mkstemp(temporary_name.data());
  if (file_ < 0) {
    temporary = nullptr;
    fail(std::strerror(errno));
  }
  fchmod(file_, exists ? existing.st_mode & 07777 : default_mode());
}

OutputFile::~OutputFile() {
  if (shows_bar_) std::fputs("\r\033[K", stderr);
  if (file_ >= 0) close(file_);
  remove_temporary();
}

void OutputFile::fail(std::string_view reason) const {
  fail_value("cannot write ", path_, ": ", reason);
}

void OutputFile::write(const void* data, int64_t bytes) {
  constexpr int64_t kMostAtOnce = int64_t{32} << 20;
  for (int64_t done = 0; done < bytes;) {
    const ssize_t count =
        ::write(file_, static_cast<const char*>(data) + done, std::min(bytes - done, kMostAtOnce));
    if (count < 0 && errno == EINTR) continue;
    if (count < 0) fail(std::strerror(errno));
    done += count;
    written_ += count;
    show_progress();
  }
}

void OutputFile::show_progress() {
  constexpr int kWidth = 40;
  const auto now = std::chrono::steady_clock::now();
  if (now < next_update_ || isatty(STDERR_FILENO) == 0) return;
  next_update_ = now + kUpdateInterval;
  shows_bar_ = true;
  const double share = static_cast<double>(written_) / static_cast<double>(total_);
  const std::string bar(static_cast<size_t>(share * kWidth), '#');
  std::fprintf(stderr, "\r[%-*s] %3.0f%% of %.0f MiB", kWidth, bar.c_str(), 100 * share,
               static_cast<double>(total_) / (1 << 20));
}

void OutputFile::commit() {
  // Some file systems report a full disk only now.
  if (fsync(file_) != 0 && errno != EINVAL) fail(std::strerror(errno));
  if (close(std::exchange(file_, -1)) != 0 ||
      rename(temporary_name.c_str(), target_.c_str()) != 0) {
    fail(std::strerror(errno));
  }
  temporary = nullptr;
}

}  // namespace samebits::cli
