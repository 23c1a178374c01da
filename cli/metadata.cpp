#include "operator_arguments.hpp"
#include "samebits/runtime.hpp"

namespace samebits::cli {
namespace {

/// The text, quoted if a POSIX shell needs that.
std::string shell_word(const std::string& text) {
  constexpr std::string_view kPlain =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+.,:/=@%";
  if (!text.empty() && text.find_first_not_of(kPlain) == std::string::npos) return text;
  std::string word = "'";
  for (const char c : text) word += c == '\'' ? R"('\'')" : std::string(1, c);
  return word + "'";
}

}  // namespace

Metadata describe(const ops::Schema& schema, const OperatorOptions& options) {
  Metadata metadata{{"samebits", build_info().version}, {"operator", schema.short_name}};
  std::string command = "samebits " + schema.short_name;
  const auto add = [&](const std::string& name, const std::vector<std::string>& values) {
    command += concat(" ", option_name(name));
    for (const std::string& given : values) {
      const std::string value = given.substr(given.starts_with(' ') ? 1 : 0);
      command += concat(" ", shell_word(value));
      metadata[name] += concat(metadata[name].empty() ? "" : " ", value);
    }
  };
  if (options.input_shape) add("shape", {*options.input_shape});
  if (options.input_dtype) add("dtype", {*options.input_dtype});
  for (const ops::Port& port : schema.inputs) {
    if (options.values.contains(port.name)) add(port.name, options.values.at(port.name));
  }
  for (const ops::AttributeSpec& spec : schema.attributes) {
    const auto given = options.values.find(spec.name);
    const bool is_given = given != options.values.end();
    if (spec.type == ops::AttributeType::Bool) {
      metadata[spec.name] = is_given ? given->second[0] : default_text(spec);
      if (metadata[spec.name] == "true") add(spec.name, {});
    } else if (is_given) {
      add(spec.name, given->second);
    } else if (!spec.default_needs_full_name && !default_text(spec).empty()) {
      add(spec.name, {default_text(spec)});
    }
  }
  if (!options.region.empty()) add("region", {options.region});
  metadata["command"] = command;
  return metadata;
}

}  // namespace samebits::cli
