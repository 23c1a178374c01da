// On the CPU, a tensor's first elements follow from the next few words of the engine, by one of
// several laws: its size, its dtype and the release decide which.

#include "core/threads.hpp"
#include "cpu/torch_cpu/words.hpp"
#include "diagnosis/search.hpp"
#include "samebits/torch_cpu.hpp"

namespace samebits::detail::diagnosis {
namespace {

using cpu_stream::BlockNormal;
using cpu_stream::Machine;
using cpu_stream::PairNormal;
using cpu_stream::RawWords;

constexpr int kBlock = BlockNormal::kBlock;
/// The words that decide the head of any law, and the last block of a tensor of 17 to 23.
constexpr int kDecidingWords = 64;

/// For each of a place's first words, that word at every place of a tile.
using Rows = std::array<const uint32_t*, cpu::FirstWords::kRows>;

class Scanner {
 public:
  explicit Scanner(const Hunt& hunt) : hunt_(hunt), observed_(hunt.observed) {
    const DType dtype = observed_.dtype();
    for (const Function function : hunt.functions) {
      // 16-bit floats changed their law in 2.12.
      for (const char* release : {"2.16", "2.10"}) {
        const Machine machine = Machine::of("x86", release);
        if (function == Function::Randn) {
          laws_.emplace_back(BlockNormal::of(machine, dtype, 0, 1));
        } else {
          laws_.emplace_back(cpu_stream::Uniform::of(machine, dtype, 0, 1));
        }
        if (dtype == DType::Float32) break;
      }
      if (function == Function::Randn)
        laws_.emplace_back(PairNormal::of(Machine::of("x86", "2.16"), dtype, 0, 1));
    }
  }

  /// words_at(i) gives place i's deciding words, and place_of(i, function) the place.
  template <class WordsAt, class PlaceOf>
  void scan_tile(const Rows& rows, int count, const WordsAt& words_at,
                 const PlaceOf& place_of) const {
    for (const cpu_stream::AnyDistribution& law : laws_) {
      const bool is_uniform = std::holds_alternative<cpu_stream::Uniform>(law);
      const auto passed = [&](int i) {
        if (head_fits(law, words_at(i)))
          hunt_.candidates.add(place_of(i, is_uniform ? Function::Rand : Function::Randn));
      };
      std::holds_alternative<PairNormal>(law) ? filter_pairs(rows, count, passed)
                                              : filter(law, rows, count, passed);
    }
  }

 private:
  /// By the first element. For a normal, 8 places share a block, and fill its first half.
  template <class F>
  void filter(const cpu_stream::AnyDistribution& law, const Rows& rows, int count,
              const F& passed) const {
    constexpr int kHalf = kBlock / 2;
    const bool blocks = std::holds_alternative<BlockNormal>(law);
    alignas(64) uint32_t arranged[2 * cpu::kTile + kBlock];
    alignas(64) uint8_t drawn[2 * cpu::kTile * sizeof(float)];
    alignas(64) float values[2 * cpu::kTile];
    const int elements = cpu::padded(count) * (blocks ? 2 : 1);
    for (int i = 0; blocks && i < elements / 2; i += kHalf) {
      std::memcpy(arranged + 2 * i, rows[0] + i, kHalf * sizeof(uint32_t));
      std::memcpy(arranged + 2 * i + kHalf, rows[kHalf] + i, kHalf * sizeof(uint32_t));
    }
    kernels_.cpu_transform(law, {blocks ? arranged : rows[0]}, elements, drawn);
    kernels_.widen(observed_.dtype(), drawn, elements, values);
    first_.for_each_inside(kernels_, values, elements, [&](int at) {
      const int i = blocks ? at / kBlock * kHalf + at % kBlock : at;
      if (i < count && (!blocks || at % kBlock < kHalf)) passed(i);
    });
  }

  /// The first two elements give their radius, and so the top bits of word 2.
  template <class F>
  void filter_pairs(const Rows& rows, int count, const F& passed) const {
    constexpr uint32_t kTop = 1 << 21;
    const bool has_pair = observed_.size() > 1;
    const double radius = std::hypot(observed_[0], has_pair ? observed_[1] : 0);
    const double reach = 2 * observed_.tolerance(radius);
    const auto word_of = [](double r) {
      return static_cast<uint32_t>(-std::expm1(-r * r / 2) * kTop);
    };
    const uint32_t low = word_of(std::max(radius - reach, 0.0));
    const uint32_t span = (has_pair ? word_of(radius + reach) : kTop) - low;
    uint32_t inside[cpu::kTile];
    uint16_t places[cpu::kTile + cpu::kPad];
    for (int i = 0; i < cpu::padded(count); ++i)
      inside[i] = (Mt19937::tempered(rows[2][i]) & (kTop - 1)) - low <= span ? 1 : 0;
    const int found = kernels_.find_nonzero(reinterpret_cast<const uint8_t*>(inside),
                                            cpu::padded(count), cpu::kTile, places);
    for (int k = 0; k < found && places[k] < count; ++k) passed(places[k]);
  }

  bool fits(const cpu_stream::AnyDistribution& law, const uint32_t* raw, int first,
            int count) const {
    uint8_t drawn[kBlock * sizeof(float)];
    kernels_.cpu_transform(law, {raw}, kBlock, drawn);
    const DType dtype = observed_.dtype();
    for (int i = 0; i < count; ++i) {
      if (!observed_.is_near(first + i, load_double(drawn + i * item_size(dtype), dtype)))
        return false;
    }
    return true;
  }

  bool head_fits(const cpu_stream::AnyDistribution& law, const uint32_t* raw) const {
    if (std::holds_alternative<PairNormal>(law) &&
        !observed_.is_near(0, PairNormal::standard({raw}, 0)[0])) {
      return false;
    }
    if (fits(law, raw, 0, observed_.head())) return true;
    // In a short tensor, the last block overwrites some of the head.
    const auto* normal = std::get_if<BlockNormal>(&law);
    const int64_t tail = observed_.size() - kBlock;
    return normal != nullptr && tail > 0 && tail < Observed::kHead &&
           fits(law, raw + kBlock + (normal->discards ? tail : 0), static_cast<int>(tail), kBlock);
  }

  const Hunt& hunt_;
  const Observed& observed_;
  const cpu::Kernels& kernels_ = cpu::kernels();
  std::vector<cpu_stream::AnyDistribution> laws_;
  Window first_ = Window::around(observed_, 0);
};

void skip(Mt19937& engine, uint64_t words, const Hunt& hunt) {
  constexpr uint64_t kBetweenPauses = uint64_t{1} << 27;
  cpu_stream::WordBuffer buffer;
  for (uint64_t done = 0; done < words; done += cpu_stream::WordBuffer::kMost) {
    buffer.take(engine,
                static_cast<int>(std::min<uint64_t>(cpu_stream::WordBuffer::kMost, words - done)));
    if (done > 0 && done % kBetweenPauses == 0) hunt.pause(0);
  }
}

/// At offset 0 only, where the words follow from a part of the seeding.
void scan_seeds(const Hunt& hunt, const Scanner& scanner, const Places& places) {
  constexpr uint64_t kBetweenPauses = 1 << 20;
  for (uint64_t done = 0; done < places.count();) {
    const uint64_t count = std::min(kBetweenPauses, places.count() - done);
    parallel_for(static_cast<int64_t>(count), 2 * cpu::kTile, [&](int64_t first, int64_t last) {
      cpu::FirstWords words;
      cpu_stream::WordBuffer buffer;
      Rows rows;
      std::copy(std::begin(words.row), std::end(words.row), rows.begin());
      for (; first < last; first += cpu::kTile) {
        const auto length = static_cast<int>(std::min<int64_t>(cpu::kTile, last - first));
        const auto seed = [&](int i) { return places.seed(done + first + i); };
        cpu::kernels().first_twisted(low_word(seed(0)), low_word(places.seeds.step),
                                     cpu::padded(length), words);
        const auto words_at = [&](int i) {
          Mt19937 engine = Mt19937::seeded(low_word(seed(i)));
          return buffer.take(engine, kDecidingWords).raw;
        };
        scanner.scan_tile(rows, length, words_at, [&](int i, Function function) {
          return Candidate{function, seed(i), 0};
        });
      }
    });
    done += count;
    hunt.pause(count);
  }
}

/// Every word from the first offset to the last begins a place, whatever the step.
void scan_offsets(const Hunt& hunt, const Scanner& scanner, uint64_t seed, const Range& offsets) {
  constexpr uint64_t kBetweenPauses = 1 << 22;
  Mt19937 engine = Mt19937::seeded(low_word(seed));
  skip(engine, offsets.first, hunt);
  cpu_stream::WordBuffer buffer;
  uint32_t words[cpu::kTile + kDecidingWords];
  std::copy_n(buffer.take(engine, kDecidingWords).raw, kDecidingWords, words + cpu::kTile);
  Rows rows;
  for (size_t k = 0; k < rows.size(); ++k) rows[k] = words + k;
  const uint64_t span = (offsets.count - 1) * offsets.step + 1;
  uint64_t reported = 0;
  for (uint64_t done = 0; done < span; done += cpu::kTile) {
    std::copy_n(words + cpu::kTile, kDecidingWords, words);
    std::copy_n(buffer.take(engine, cpu::kTile).raw, cpu::kTile, words + kDecidingWords);
    scanner.scan_tile(
        rows, static_cast<int>(std::min<uint64_t>(cpu::kTile, span - done)),
        [&](int i) { return words + i; },
        [&](int i, Function function) {
          return Candidate{function, seed, offsets.first + done + i};
        });
    if (done > 0 && done % kBetweenPauses == 0)
      hunt.pause(done / offsets.step - std::exchange(reported, done / offsets.step));
  }
  hunt.pause(offsets.count - reported);
}

struct Form {
  const char* method;
  /// The shape to draw, of which the values are the first.
  Shape shape;
};

std::vector<Form> forms_of(const Observed& observed, Function function) {
  if (function == Function::Rand) return {{"uniform", observed.shape()}};
  std::vector<Form> forms{{"normal", observed.shape()}};
  if (observed.size() % kBlock != 0)
    forms.push_back({"normal", {round_up(observed.size(), kBlock)}});
  if (observed.size() >= kBlock) forms.push_back({"strided_normal", observed.shape()});
  return forms;
}

Tensor draw(torch_cpu::Generator& generator, const Form& form, DType dtype) {
  const std::string_view method = form.method;
  if (method == "uniform") return generator.uniform(form.shape, {.dtype = dtype});
  return method == "normal" ? generator.normal(form.shape, {.dtype = dtype})
                            : generator.strided_normal(form.shape, {.dtype = dtype});
}

std::string call_of(const Match& match, const Form& form, const Observed& observed) {
  const std::string generator =
      concat("samebits.torch_cpu.Generator(", match.seed, ", cpu=\"", match.cpu,
             "\", torch_version=\"", match.torch_version, "\")");
  const std::string cut =
      form.shape == observed.shape()
          ? ""
          : concat("[:", observed.size(), "].reshape(", python_shape(observed.shape()), ")");
  return concat(generator, match.offset == 0 ? "" : concat(".skip(", match.offset, ")"), ".",
                form.method, "(", python_shape(form.shape), dtype_keyword(observed.dtype()), ")",
                cut);
}

}  // namespace

void scan_cpu(const Hunt& hunt, const Places& places) {
  const Scanner scanner(hunt);
  if (places.offsets.count == 1 && places.offsets.first == 0)
    return scan_seeds(hunt, scanner, places);
  for (uint64_t i = 0; i < places.seeds.count; ++i)
    scan_offsets(hunt, scanner, places.seed(i), places.offsets);
}

std::optional<Match> confirm_cpu(const Observed& observed, const Candidate& candidate) {
  const auto state = torch_cpu::Generator(candidate.seed).skip(candidate.offset).get_state();
  std::optional<Match> best;
  for (const Form& form : forms_of(observed, candidate.function)) {
    for (const auto& [cpu, release] : {std::pair{"x86", kDefaultTorchVersion},
                                       {"x86", "2.16"},
                                       {"arm", kDefaultTorchVersion},
                                       {"arm", "2.16"}}) {
      if (best && best->exact) return best;
      torch_cpu::Generator generator(0, cpu, release);
      generator.set_state(state);
      const Fit fit = observed.fit(draw(generator, form, observed.dtype()), observed.size());
      if (fit.near_until < observed.size() || (best && !fit.exact && fit.error >= best->error))
        continue;
      best = Match{.stream = "cpu",
                   .function = std::string(name_of(candidate.function)),
                   .seed = candidate.seed,
                   .offset = candidate.offset,
                   .cpu = cpu,
                   .torch_version = release,
                   .exact = fit.exact,
                   .error = fit.error};
      best->call = call_of(*best, form, observed);
      best->description =
          concat("It fits ", cpu, " under PyTorch ", release,
                 form.shape != observed.shape() ? ", as the start of a larger tensor."
                 : std::string_view(form.method) == "strided_normal"
                     ? ", as a tensor that is not contiguous."
                     : ".");
    }
  }
  return best;
}

}  // namespace samebits::detail::diagnosis
