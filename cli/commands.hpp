#pragma once

// The subcommands, apart from the parsing of their options.

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "samebits/registry.hpp"

namespace samebits::cli {

/// As they were typed. Inputs and attributes go by their names in the schema.
struct OperatorOptions {
  std::map<std::string, std::vector<std::string>> values;
  std::string region;
  std::optional<std::string> output;
};

/// "noise_shape" is --noise-shape, and "MaxLenTensor" --max-len-tensor.
std::string option_name(std::string_view name);
/// An attribute's default, or empty.
std::string default_text(const ops::AttributeSpec& spec);

void run_operator(const ops::Schema& schema, const OperatorOptions& options);
/// Whether they are equal.
bool compare(const std::string& first, const std::string& second);

void list_operators();
/// The text of docs/reference.md.
void print_reference();
void list_gpus();
/// The table in docs/releases.md.
void print_releases();
void print_info();

}  // namespace samebits::cli
