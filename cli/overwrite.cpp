#include "overwrite.hpp"

#include <algorithm>

#include "input.hpp"
#include "samebits/registry.hpp"
#include "system.hpp"

namespace samebits::cli {
namespace {

/// Whether all of a file's tensors are outputs of the operator in its metadata. The metadata alone
/// does not tell, since a program that adds tensors to a file may keep the metadata.
bool is_an_earlier_result(const TensorFile& file) {
  const auto name = file.metadata.find("operator");
  if (name == file.metadata.end() || !file.metadata.contains("samebits")) return false;
  const std::vector<ops::Port>& ports = ops::schema(name->second).outputs;
  return std::all_of(file.tensors.begin(), file.tensors.end(), [&](const NamedTensor& named) {
    const std::string port_name = named.name.substr(0, named.name.find('.'));
    return std::any_of(ports.begin(), ports.end(),
                       [&](const ops::Port& port) { return port.name == port_name; });
  });
}

void check_contents(const std::string& path, std::span<const TensorHeader> outputs) {
  const FileBytes old = read_bytes(path);
  if (!is_binary_format(old.bytes)) return;
  const TensorFile file = read_tensors(old.bytes);
  if (file.tensors.size() <= 1 || (is_an_earlier_result(file) && !was_loaded(path))) return;
  for (const NamedTensor& named : file.tensors) {
    const auto replaces = [&](const TensorHeader& output) { return output.name == named.name; };
    if (std::any_of(outputs.begin(), outputs.end(), replaces)) continue;
    fail_value("it holds ", file.tensors.size(), " tensors, and ", cli::quoted(named.name),
               " would be lost");
  }
}

}  // namespace

void check_loses_no_tensors(const std::string& path, std::span<const TensorHeader> outputs) {
  std::error_code ignored;
  if (!std::filesystem::is_regular_file(to_path(path), ignored)) return;
  try {
    check_contents(path, outputs);
  } catch (const Error& error) {
    const std::string_view reason = error.what();
    fail_value("will not replace ", path, " (",
               reason.substr(0, std::min(reason.find("; "), reason.find(". "))),
               "); write another file, or remove that one first");
  }
}

}  // namespace samebits::cli
