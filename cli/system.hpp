#pragma once

// What POSIX and Windows do differently with files.

#include <filesystem>
#include <memory>
#include <string>

namespace samebits::cli {

/// Names are UTF-8, which a path on Windows must be told.
inline std::filesystem::path to_path(const std::string& name) {
  return std::u8string(name.begin(), name.end());
}

/// These three return -1 or false, and set errno, on failure.
int open_to_read(const std::string& path);
/// The file must not exist yet.
int create_to_write(const std::string& path);
bool flush_to_disk(int file);

/// The descriptor of standard input, set to pass bytes as they are.
int standard_input();

/// A view of the first bytes of a regular file, which outlives the descriptor. Throws on failure.
std::shared_ptr<void> map_bytes(int file, size_t size);

/// Has `handler` take the signals that ask a program to end, unless they are being ignored.
void handle_ending_signals(void (*handler)(int));

}  // namespace samebits::cli
