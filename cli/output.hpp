#pragma once

#include <string>

#include "formats.hpp"
#include "progress.hpp"

namespace samebits::cli {

/// The header that the path's extension calls for. Throws if that format cannot hold the tensors.
std::string header_for(const std::string& path, std::span<const TensorHeader> tensors,
                       const Metadata& metadata);
/// Whether a path has this extension, in upper or lower case.
bool has_extension(const std::string& path, std::string_view extension);

/// Throws if anything that was printed could not be written.
void flush_standard_output();

/// A file that appears whole or not at all. Until commit() it has a temporary name, which an error
/// or a signal removes. One may exist at a time.
class OutputFile {
 public:
  OutputFile(const std::string& path, int64_t bytes);
  ~OutputFile();
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;

  void write(const void* data, int64_t bytes);
  /// Puts the contents on the disk, after which only commit() is left to do.
  void close();
  void commit();

 private:
  [[noreturn]] void fail(std::string_view reason) const;

  std::string path_;
  /// The file that is replaced, which is where the path leads if it is a link.
  std::string target_;
  int file_ = -1;
  int64_t total_;
  int64_t written_ = 0;
  Progress progress_;
};

}  // namespace samebits::cli
