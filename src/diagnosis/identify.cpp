// identify's arguments, and the sentences that say what it found.

#include "core/printed.hpp"
#include "core/text.hpp"
#include "diagnosis/search.hpp"
#include "exec/call.hpp"

namespace samebits {
namespace {

using namespace detail;
using namespace detail::diagnosis;

constexpr int kMostDecimals = 300;

void check_ranges(std::string_view name, const std::vector<Range>& ranges) {
  for (const auto& [first, count, step] : ranges) {
    if (count == 0 || step == 0 || count - 1 > (UINT64_MAX - first) / step) {
      fail_value(name, " must be ranges that are not empty and end below 2^64, got ", count,
                 " from ", first, " in steps of ", step);
    }
  }
}

/// The narrowest dtype that holds the values, since a saved tensor may have been widened.
DType drawn_dtype(const Tensor& values) {
  constexpr int64_t kEnoughToTell = 3;
  if (item_size(values.dtype()) == 2) return values.dtype();
  const Elements elements = Elements::of(values);
  for (const DType dtype : {DType::BFloat16, DType::Float16}) {
    int64_t held = 0;
    for (; held < values.size(); ++held) {
      const double value = load_double(elements.at(held), values.dtype());
      if (round_to(dtype, value) != value) break;
    }
    if (held == values.size() && held >= kEnoughToTell) return dtype;
  }
  return DType::Float32;
}

/// The sentences that say what was compared, and how well it agrees.
std::string agreement(const Finding& finding, int64_t size, const Printed* text,
                      std::optional<int> given_decimals) {
  const Match& match = finding.match;
  const bool is_cut = text != nullptr && text->is_cut;
  const bool is_partial = is_cut || finding.checked < size;
  const std::string values =
      is_partial ? concat("The first ", finding.checked, " values") : "The values";
  const std::string rest = !is_partial ? ". "
                           : is_cut    ? ", and what follows '...' was not checked. "
                                       : ", and the rest were not checked. ";
  if (!match.exact) return concat(values, " are right to ", rough_text(match.error), rest);
  if (given_decimals) return concat(values, " agree to ", *given_decimals, " decimals", rest);
  if (is_partial) return concat(values, " agree", rest);
  return text != nullptr || match.error > 0 ? "Every printed digit agrees. " : "Every bit agrees. ";
}

/// `text` is what the values were read from, or null.
Identification identify_values(const Tensor& values, const Printed* text,
                               const IdentifyOptions& options) {
  const Execution execution;
  Call call(execution);
  call.input("values", values, kFloats);
  if (values.size() == 0) fail_value("values must not be empty, got shape ", values.shape());
  if (options.decimals && (*options.decimals < 0 || *options.decimals > kMostDecimals))
    fail_value("decimals must be from 0 to ", kMostDecimals, ", got ", *options.decimals);
  const std::optional<DType> dtype = text != nullptr ? text->dtype : std::nullopt;
  if (dtype) check_dtype("the printed dtype", *dtype, kDrawnDTypes);
  check_ranges("seeds", options.seeds);
  check_ranges("offsets", options.offsets);

  Printing printing{options.decimals};
  if (text != nullptr && !options.decimals)
    printing = {std::clamp(text->common_decimals, 0, kMostDecimals), text->decimals};
  const Tensor host = call.on_host(values);
  const Observed observed(host, dtype ? *dtype : drawn_dtype(host), printing);
  const auto [findings, searched] = search(observed, options, Effort::Full);

  Identification result{{}, searched};
  for (const Finding& finding : findings) {
    const StreamNames names = finding.searcher->names();
    Match& match = result.matches.emplace_back(finding.match);
    match.description =
        concat(names.module, ".", match.function, " ", names.where, ", ", key_in_words(finding),
               ". ", agreement(finding, host.size(), text, options.decimals), match.description);
  }
  return result;
}

}  // namespace

Identification identify(const Tensor& values, const IdentifyOptions& options) {
  return guarded("identify", [&] { return identify_values(values, nullptr, options); });
}

Identification identify(std::string_view printed, const IdentifyOptions& options) {
  return guarded("identify", [&] {
    const Printed text = read_printed(printed);
    return identify_values(text.reals, &text, options);
  });
}

}  // namespace samebits
