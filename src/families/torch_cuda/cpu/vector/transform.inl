// Picks the vector form of a distribution, which is an overload of one_word_lane and two_word_lane,
// or else of all_lanes. A distribution that has none runs by its definition.

template <class DistributionType>
void all_lanes(const DistributionType& distribution, const LaneWords& words, int count,
               const LaneOutputs& out) {
  constexpr bool kOneWord = requires { one_word_lane(distribution, words[0], count, out[0]); };
  constexpr bool kTwoWords = requires {
    two_word_lane(distribution, words[0], words[1], count, out[0]);
  };
  if (!(distribution.lanes == 4 ? kOneWord : kTwoWords))
    return transform_by_definition(distribution, words, count, out);
  for (int lane = 0; lane < distribution.lanes; ++lane) {
    if (out[lane] == nullptr) continue;
    if constexpr (kOneWord) {
      if (distribution.lanes == 4) one_word_lane(distribution, words[lane], count, out[lane]);
    }
    if constexpr (kTwoWords) {
      if (distribution.lanes == 2)
        two_word_lane(distribution, words[2 * lane], words[2 * lane + 1], count, out[lane]);
    }
  }
}

inline void transform(const AnyDistribution& distribution, const LaneWords& words, int count,
                      const LaneOutputs& out) {
  std::visit([&](const auto& concrete) HWY_ATTR { all_lanes(concrete, words, count, out); },
             distribution);
}
