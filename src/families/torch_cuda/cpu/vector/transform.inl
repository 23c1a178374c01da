// Picks the vector form of a distribution, which is an overload of one_word_lane and two_word_lane,
// or else of all_lanes. A distribution that has none runs by its definition.

template <class Kind>
void all_lanes(const Kind& kind, const LaneWords& words, int count, const LaneOutputs& out) {
  constexpr bool kOneWord = requires { one_word_lane(kind, words[0], count, out[0]); };
  constexpr bool kTwoWords = requires { two_word_lane(kind, words[0], words[1], count, out[0]); };
  if (!(kind.lanes == 4 ? kOneWord : kTwoWords))
    return transform_by_definition(kind, words, count, out);
  for (int lane = 0; lane < kind.lanes; ++lane) {
    if (out[lane] == nullptr) continue;
    if constexpr (kOneWord) {
      if (kind.lanes == 4) one_word_lane(kind, words[lane], count, out[lane]);
    }
    if constexpr (kTwoWords) {
      if (kind.lanes == 2)
        two_word_lane(kind, words[2 * lane], words[2 * lane + 1], count, out[lane]);
    }
  }
}

inline void transform(const AnyDistribution& distribution, const LaneWords& words, int count,
                      const LaneOutputs& out) {
  std::visit([&](const auto& kind) HWY_ATTR { all_lanes(kind, words, count, out); }, distribution);
}
