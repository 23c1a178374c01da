#include "output.hpp"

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
#include <iostream>
#include <random>
#include <utility>

#include "system.hpp"

namespace samebits::cli {
namespace {

namespace fs = std::filesystem;

// The name of the temporary file, and the same for the signal handler while that file exists.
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

std::string lower_case(std::string text) {
  for (char& c : text) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return text;
}

/// Where a path leads, also through a link to a file that does not exist yet.
fs::path resolved(fs::path path, std::error_code& error) {
  constexpr int kMostLinks = 40;
  for (int links = 0; links < kMostLinks; ++links) {
    path = fs::weakly_canonical(fs::absolute(path), error);
    std::error_code not_a_link;
    const fs::path next = fs::read_symlink(path, not_a_link);
    if (error || not_a_link) return path;
    path = path.parent_path() / next;
  }
  error = std::make_error_code(std::errc::too_many_symbolic_link_levels);
  return path;
}

}  // namespace

void flush_standard_output() {
  if (!std::cout.flush()) fail_value("cannot write to standard output");
}

bool has_extension(const std::string& path, std::string_view extension) {
  return lower_case(path).ends_with(extension);
}

std::string header_for(const std::string& path, std::span<const TensorHeader> tensors,
                       const Metadata& metadata) {
  if (has_extension(path, ".safetensors")) return safetensors_header(tensors, metadata);
  if (!has_extension(path, ".npy"))
    fail_value("the output must end in .npy or .safetensors, got '", path, "'");
  if (tensors.size() != 1) {
    fail_value("a .npy file holds one tensor, and there are ", tensors.size(),
               "; write a .safetensors file");
  }
  if (tensors[0].dtype == DType::BFloat16)
    fail_value("a .npy file cannot hold bfloat16; write a .safetensors file");
  return npy_header(tensors[0]);
}

OutputFile::OutputFile(const std::string& path, int64_t bytes) : path_(path), total_(bytes) {
  std::error_code error;
  const fs::path target = resolved(to_path(path), error);
  if (error) fail(error.message());
  target_ = target.string();
  const fs::file_status existing = fs::status(target, error);
  if (exists(existing) && !is_regular_file(existing)) fail("it is not a regular file");
  // Writing through a link must not replace a file of another format, or the one that standard
  // output is redirected to.
  const std::string extension = lower_case(path.substr(path.rfind('.')));
  if (exists(existing) && !fs::is_empty(target) && !has_extension(target_, extension))
    fail(concat("it is a link to ", target_, ", which does not end in ", extension));
  if (exists(existing) && access(target_.c_str(), W_OK) != 0) fail(std::strerror(errno));
  const fs::space_info disk = fs::space(target.parent_path(), error);
  if (error) fail(error.message());
  if (disk.capacity > 0 && static_cast<uint64_t>(bytes) > disk.free)
    fail(concat("it needs ", bytes, " bytes, and the disk has space for ", disk.available));

  handle_ending_signals(on_signal);
  temporary_name = (target.parent_path() / concat(".samebits-", std::random_device()())).string();
  temporary = temporary_name.c_str();
  file_ = create_to_write(temporary_name);
  if (file_ < 0) {
    temporary = nullptr;
    fail(std::strerror(errno));
  }
  if (exists(existing)) fs::permissions(to_path(temporary_name), existing.permissions(), error);
}

OutputFile::~OutputFile() {
  if (file_ >= 0) ::close(file_);
  remove_temporary();
}

void OutputFile::fail(std::string_view reason) const {
  fail_value("cannot write ", path_, ": ", reason);
}

void OutputFile::write(const void* data, int64_t bytes) {
  constexpr int64_t kMostAtOnce = int64_t{32} << 20;
  for (int64_t done = 0; done < bytes;) {
    const ssize_t count = ::write(file_, static_cast<const char*>(data) + done,
                                  static_cast<unsigned>(std::min(bytes - done, kMostAtOnce)));
    if (count < 0 && errno == EINTR) continue;
    if (count < 0) fail(std::strerror(errno));
    done += count;
    written_ += count;
    progress_.show(static_cast<double>(written_) / static_cast<double>(total_),
                   concat("of ", (total_ + (1 << 19)) >> 20, " MiB"));
  }
}

void OutputFile::close() {
  // Some file systems report a full disk only now.
  if (!flush_to_disk(file_) || ::close(std::exchange(file_, -1)) != 0) fail(std::strerror(errno));
}

void OutputFile::commit() {
  if (file_ >= 0) close();
  std::error_code error;
  fs::rename(to_path(temporary_name), to_path(target_), error);
  if (error) fail(error.message());
  temporary = nullptr;
}

}  // namespace samebits::cli
