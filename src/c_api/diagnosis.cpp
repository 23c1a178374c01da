#include "samebits/diagnosis.hpp"
#include "c_api/boundary.hpp"

using namespace samebits;
using namespace samebits::detail;
using namespace samebits::detail::c;

struct samebits_identification {
  Identification found;
  /// For each match, its cards' names and then NULL.
  std::vector<std::vector<const char*>> gpus{};
};

namespace {

std::vector<Range> to_ranges(const samebits_range* ranges, size_t count, std::string_view name) {
  std::vector<Range> result;
  result.reserve(count);
  for (size_t i = 0; i < count; ++i)
    result.push_back({required(ranges, name)[i].first, ranges[i].count});
  return result;
}

}  // namespace

samebits_status samebits_identify(const samebits_tensor* values,
                                  const samebits_identify_options* options,
                                  samebits_identification** identification) {
  return shielded("identify", [&] {
    required(identification, "identification");
    const samebits_identify_options given =
        options != nullptr ? *options : samebits_identify_options{};
    IdentifyOptions all{to_ranges(given.seeds, given.seed_ranges, "seeds"),
                        to_ranges(given.offsets, given.offset_ranges, "offsets")};
    if (given.decimals != nullptr) all.decimals = *given.decimals;
    all.progress = [&](double share) {
      if (given.progress != nullptr && given.progress(share, given.context) != 0)
        fail_value("progress stopped the search");
    };
    auto result = std::make_unique<samebits_identification>(
        samebits_identification{identify(to_tensor(values, "values"), all)});
    for (const Match& match : result->found.matches) {
      auto& names = result->gpus.emplace_back();
      for (const std::string& name : match.gpus) names.push_back(name.c_str());
      names.push_back(nullptr);
    }
    *identification = result.release();
  });
}

void samebits_identification_destroy(samebits_identification* identification) {
  delete identification;
}

const char* samebits_identification_searched(const samebits_identification* identification) {
  return identification != nullptr ? identification->found.searched.c_str() : nullptr;
}

int samebits_identification_match(const samebits_identification* identification, size_t index,
                                  samebits_match* match) {
  if (identification == nullptr || match == nullptr || index >= identification->gpus.size())
    return 0;
  const Match& m = identification->found.matches[index];
  *match = {m.stream.c_str(), m.function.c_str(), m.seed,
            m.offset,         m.threads,          identification->gpus[index].data(),
            m.exact ? 1 : 0,  m.call.c_str(),     m.description.c_str()};
  return 1;
}
