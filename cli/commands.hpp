#pragma once

// The subcommands, apart from the parsing of their options.

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "formats.hpp"
#include "samebits/registry.hpp"

namespace samebits::cli {

/// As they were typed. Inputs and attributes go by their names in the schema.
struct OperatorOptions {
  std::map<std::string, std::vector<std::string>> values;
  std::string region;
  std::optional<std::string> output;
  /// For a dropout's mask alone, in place of x.
  std::optional<std::string> mask_shape;
  std::optional<std::string> mask_dtype;
};

struct CompareArguments {
  std::string first;
  std::string second;
  std::optional<double> atol;
  std::optional<double> rtol;
  std::optional<std::string> plot;
  bool json = false;
};

struct IdentifyArguments {
  /// A file, or the words of the printed values.
  std::vector<std::string> values;
  std::optional<std::string> seeds;
  std::optional<std::string> offsets;
  std::optional<int> decimals;
};

/// Whether an operator gives y and a mask, of which the mask needs only x's shape and dtype.
bool draws_a_mask(const ops::Schema& schema);
/// How a file was drawn: the command, and each of its options.
Metadata describe(const ops::Schema& schema, const OperatorOptions& options);

/// "noise_shape" is --noise-shape, and "MaxLenTensor" --max-len-tensor.
std::string option_name(std::string_view name);
/// An attribute's default, or empty.
std::string default_text(const ops::AttributeSpec& spec);

void run_operator(const ops::Schema& schema, const OperatorOptions& options);
/// Whether they pass.
bool compare(const CompareArguments& arguments);
/// Whether there is a match.
bool identify(const IdentifyArguments& arguments);

void list_operators();
/// The text of docs/reference.md.
void print_reference();
void list_gpus();
/// The table in docs/releases.md.
void print_releases();
void print_info();

}  // namespace samebits::cli
