// Philox with one offset a lane, or with one seed a lane.

/// A round waits for its multiplications, so several vectors advance side by side.
constexpr int kChains = 4;
static_assert(kTile % (kChains * kLanes32) == 0);

inline void count_from(uint64_t first, uint64_t step, int count, SplitTile& out) {
  for (int i = 0; i < kLanes32; ++i) out.set(i, first + i * step);
  const U32 low_step = splat32(low_word(kLanes32 * step));
  const U32 high_step = splat32(high_word(kLanes32 * step));
  U32 low = hn::Load(du32, out.low);
  U32 high = hn::Load(du32, out.high);
  for (int i = kLanes32; i < count; i += kLanes32) {
    low = hn::Add(low, low_step);
    // A sum below its term has carried, and a true mask is -1.
    high = hn::Sub(hn::Add(high, high_step), hn::VecFromMask(du32, hn::Lt(low, low_step)));
    hn::Store(low, du32, out.low + i);
    hn::Store(high, du32, out.high + i);
  }
}

/// Writes convert(word) for each counter's first words.
template <int Words, class Convert>
HWY_INLINE void store_converted(uint64_t seed, const SplitTile& counters, int count, Outputs out,
                                const Convert& convert) {
  const RoundKeys keys(seed);
  for (int i = 0; i < count; i += kChains * kLanes32) {
    Counters chains[kChains];
#pragma GCC unroll 4
    for (int j = 0; j < kChains; ++j) {
      // Words 2 and 3 start as 0, so the first round has one product.
      const WideProduct p = wide_product(hn::Load(du32, counters.low + i + j * kLanes32),
                                         splat32(kPhiloxMultiplier0));
      const U32 high = traded(hn::Load(du32, counters.high + i + j * kLanes32));
      chains[j] = {hn::Xor(high, splat32(keys.k0[0])), hn::Zero(du32),
                   hn::Xor(p.traded_high, splat32(keys.k1[0])), p.low};
    }
#pragma GCC unroll 9
    for (int round = 1; round < kPhiloxRounds; ++round) {
#pragma GCC unroll 4
      for (Counters& chain : chains) chain.round(splat32(keys.k0[round]), splat32(keys.k1[round]));
    }
#pragma GCC unroll 4
    for (int j = 0; j < kChains; ++j) {
      // A chain beyond the count goes to waste. A branch instead would keep the chains apart.
      alignas(64) uint8_t waste[4 * kLanes32];
      const int at = i + j * kLanes32;
#pragma GCC unroll 4
      for (int w = 0; w < Words; ++w)
        store_bytes(convert(chains[j].word(w)), at < count ? out[w] + 4 * at : waste);
    }
  }
}

template <int Words>
HWY_NOINLINE void store_plain(uint64_t seed, const SplitTile& counters, int count,
                              const Outputs& out) {
  store_converted<Words>(seed, counters, count, out, [](U32 word) HWY_ATTR { return word; });
}

template <int Results>
HWY_INLINE void store_results(const Plan& plan, const SplitTile& counters, int count,
                              const Outputs& out) {
  if (plan.distribution == Distribution::Integer)
    return store_plain<Results>(plan.seed, counters, count, out);
  if (plan.distribution == Distribution::Uniform) {
    return store_converted<Results>(plan.seed, counters, count, out,
                                    [](U32 word) HWY_ATTR { return uniforms_of(word); });
  }
  WordTile words;
  Outputs rows{};
  for (int w = 0; w < kMostResults; ++w) rows[w] = reinterpret_cast<uint8_t*>(words.word[w]);
  store_plain<Results == 1 ? 2 : Results>(plan.seed, counters, count, rows);
  for (int w = 0; w < Results; w += 2) {
    store_normals(words.word[w], words.word[w + 1], count, out[w],
                  Results == 1 ? nullptr : out[w + 1]);
  }
}

inline void draw(const Plan& plan, const SplitTile& counters, int count, const Outputs& out) {
  if (plan.results == 1) return store_results<1>(plan, counters, count, out);
  store_results<kMostResults>(plan, counters, count, out);
}

inline void words_by_seed(const SplitTile& seeds, const SplitTile& blocks, uint32_t thread,
                          int count, uint32_t* word0, uint32_t* word1) {
  for (int i = 0; i < count; i += kChains * kLanes32) {
    const auto of_chain = [=](const uint32_t* words, int j)
                              HWY_ATTR { return hn::Load(du32, words + i + j * kLanes32); };
    Counters chains[kChains];
#pragma GCC unroll 4
    for (int j = 0; j < kChains; ++j) {
      chains[j] = {of_chain(blocks.low, j), traded(of_chain(blocks.high, j)), splat32(thread),
                   hn::Zero(du32)};
    }
#pragma GCC unroll 10
    for (uint32_t round = 0; round < kPhiloxRounds; ++round) {
#pragma GCC unroll 4
      for (int j = 0; j < kChains; ++j) {
        // Words 1 and 3 are traded in even rounds, and so must be the keys that meet them.
        const auto key = [&](const uint32_t* words, uint32_t step) HWY_ATTR {
          const U32 first = of_chain(words, j);
          return hn::Add(round % 2 == 0 ? traded(first) : first, splat32(round * step));
        };
        chains[j].round(key(seeds.low, kPhiloxKeyStep0), key(seeds.high, kPhiloxKeyStep1));
      }
    }
#pragma GCC unroll 4
    for (int j = 0; j < kChains; ++j) {
      store_bytes(chains[j].word(0), word0 + i + j * kLanes32);
      store_bytes(chains[j].word(1), word1 + i + j * kLanes32);
    }
  }
}
