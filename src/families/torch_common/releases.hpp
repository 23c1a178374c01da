#pragma once

// What differs between PyTorch's releases. Python and the manual read this table too.

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>
#include <utility>

namespace samebits::detail {

/// The releases 2.kOldestMinor to 2.kNewestMinor are known.
inline constexpr int kOldestMinor = 1;
inline constexpr int kNewestMinor = 16;

/// One way in which a release began to draw differently.
struct Change {
  std::string_view name;
  /// The change holds from release 2.minor.patch on.
  int minor;
  int patch;
  std::string_view area;
  std::string_view before;
  std::string_view after;
  /// How the change is known: "traced" or "run" in the release's own wheel, read in its "headers",
  /// or read in a "copy" of its source.
  std::string_view evidence;
};

// clang-format off
inline constexpr std::array kChanges = std::to_array<Change>({
    {"flash_attention_2", 2, 0, "Flash attention",
     "FlashAttention-1, whose mask samebits refuses", "FlashAttention-2", "traced"},
    {"von_mises_in_float64", 2, 0, "distributions.VonMises",
     "It samples in its own dtype, which samebits refuses below float64",
     "It samples in float64", "headers"},
    {"bfloat16_replacement", 3, 0, "multinomial in bfloat16, with several samples and replacement",
     "An error", "It is drawn", "traced"},
    {"unsigned_randint", 3, 0, "randint in uint16, uint32 and uint64",
     "An error", "They are drawn", "headers"},
    {"lowrank_keeps_tall_matrices", 4, 0,
     "svd_lowrank and pca_lowrank of a complex matrix, or one that is not wide",
     "They draw another matrix, which samebits refuses",
     "They draw q numbers for each column", "headers"},
    {"reserves_by_lanes", 5, 0, "The increment of a fill that takes two words a value",
     "4 ceil(N / 4T), which is too little", "4 ceil(N / 2T)", "traced"},
    {"noise_follows_layout", 5, 0, "The noise of in-place and alpha dropout",
     "Row-major", "In the input's order of axes", "traced"},
    {"attention_tries_cudnn", 5, 0, "16-bit attention from capability 8.0",
     "Flash or memory-efficient", "cuDNN for a mask, and on 9.0 for head sizes up to 128", "traced"},
    {"attention_drops_cudnn", 5, 1, "The same", "cuDNN", "Flash or memory-efficient", "traced"},
    {"wide_fill_index", 6, 0, "A fill of almost 2^31 one-byte elements",
     "Its index overflows, so samebits refuses it", "It is drawn", "headers"},
    {"cpu_long_randperm", 6, 0, "On the CPU, randperm from n = 214,748,364",
     "Swaps by one word each", "An inside-out shuffle, by two words each", "run"},
    {"cpu_without_mkl", 7, 0, "On an x86 CPU, bernoulli, dropout and exponential",
     "MKL's, whose exponential samebits refuses", "As on Arm", "run"},
    {"wide_randint_from_28_bits", 7, 0, "When randint, and so randperm, takes two words a value",
     "From a range of 2^32, in int64, bfloat16, float32 and float64",
     "From a range of 2^28, in any dtype", "traced"},
    {"dropout_loads_16_bytes", 7, 0, "Dropout's largest width",
     "4", "8 in 16-bit floats, 4 in float32 and 2 in float64", "traced"},
    {"binomial_draws_eight", 7, 0, "The elements of binomial that share a sequence of words",
     "4", "8", "traced"},
    {"attention_on_blackwell", 7, 0, "Attention from capability 10.0",
     "Math", "Flash or memory-efficient", "traced"},
    {"dtensor_shares_generator", 9, 0,
     "A DTensor's draws under samebits.run",
     "They have a generator of their own, which samebits refuses",
     "They advance the card's generator", "headers"},
    {"rms_norm_is_row_major", 9, 0, "The result of rms_norm",
     "In the input's order of axes", "Row-major", "traced"},
    {"rounds_reciprocal_once", 10, 0, "The factor of in-place and feature dropout",
     "1 - p is rounded to float32, and then inverted", "1 / (1 - p) is rounded to float32",
     "traced"},
    {"sum_folds_by_halves", 10, 0, "dirichlet with rows of three or more",
     "The order of its sum is not known, so samebits refuses it", "It is drawn", "headers"},
    {"attention_prefers_cudnn", 11, 0, "16-bit attention on capabilities 9.x and 10.x",
     "Flash or memory-efficient", "cuDNN", "traced"},
    {"cudnn_rnn_takes_bfloat16", 11, 0, "A recurrent layer in bfloat16, from capability 8.0",
     "PyTorch's own, with ordinary dropout", "cuDNN's", "traced"},
    {"cudnn_attention_takes_sixteenths", 12, 0, "The dropout that cuDNN's attention takes",
     "Any p", "Multiples of 1/16", "traced"},
    {"trunc_normal_rejects", 12, 0, "nn.init.trunc_normal_",
     "One uniform draw, and then erfinv",
     "It draws again until all values are within the bounds", "traced"},
    {"convolution_resets_row_major", 12, 0, "reset_parameters of a channels_last convolution",
     "It draws in the weight's order of axes", "It draws row-major", "headers"},
    {"autocast_widens_rms_norm", 12, 0, "rms_norm under autocast",
     "It keeps its input's dtype", "It runs in float32", "headers"},
    {"cpu_uniform_from_24_bits", 12, 0, "On the CPU, uniform",
     "As many random bits as the dtype has digits", "24 bits below float64, and never the upper bound", "run"},
    {"cpu_normal_from_24_bits", 12, 0, "On the CPU, normal in 16 bits",
     "Each step is rounded to 16 bits", "It is computed in float32", "run"},
    {"cpu_normal_in_float32", 13, 0, "On the CPU, normal's last steps",
     "Baseline x86 does not fuse them; 16-bit floats round mean and std, and take glibc's functions",
     "They are fused, and 16-bit floats round float32's values", "run"},
    {"attention_checks_offsets", 13, 0,
     "Attention from capability 8.0, on tensors that do not start at a multiple of 16 bytes",
     "Memory-efficient attention may take them", "It does not", "traced"},
    {"attention_takes_more_shapes", 14, 0, "Fused attention's inputs",
     "Rank 4; grouped heads with enable_gqa, and not memory-efficient",
     "Also rank 3, one key head without enable_gqa, and grouped heads in memory-efficient", "traced"},
    {"cudnn_attention_takes_256", 14, 0, "The head sizes above 128 of cuDNN's attention",
     "Up to 256 on capability 9.x", "Up to 256 on 10.x too, but with gradients only 256 itself", "traced"},
    {"wide_attention_index", 14, 0, "A memory-efficient attention mask above 2^32 elements",
     "Its index wraps, so samebits refuses it", "It is drawn", "headers"},
    {"attention_keeps_shared_heads", 14, 0,
     "Memory-efficient attention with one key head expanded, no gradient and 32k + 1 queries",
     "Heads can be taken for queries, so samebits refuses it", "The usual mask", "headers"},
    {"group_norm_keeps_format", 15, 0, "The result of group_norm on a channels_last tensor",
     "Row-major", "channels_last", "traced"},
    {"rnn_follows_autocast_dtype", 16, 0, "cuDNN's recurrent layers under autocast",
     "They run in float16", "They run in autocast's dtype", "traced"},
    {"attention_takes_any_batch", 16, 0, "Memory-efficient attention on a batch above 65,535",
     "An error in 2.10; samebits refuses it", "It is drawn", "traced"},
    {"dropout_reserves_width_8", 16, 0, "Dropout's increment at width 8",
     "4 ceil(N / 4T)", "8 ceil(N / 8T)", "traced"},
    {"dropout_uses_all_lanes", 16, 0, "Dropout's mask at width 2",
     "Two words of each call are used", "All four are used", "copy"},
    {"exponential_of_complement", 16, 0,
     "exponential below float64, and so most sampling of tokens", "-log(u)", "-log(1 - u)",
     "headers"},
    {"multinomial_scores_in_float32", 16, 0,
     "multinomial in 16 bits, with one sample or without replacement",
     "The noise and the scores have 16 bits", "They are float32", "traced"},
    {"scan_narrows_for_many_rows", 16, 0,
     "multinomial with replacement, from about 1,024 times as many rows as weights in each",
     "Running sums in pieces of 1,024", "In pieces of 32", "headers"},
    {"cpu_scalars_round_once", 16, 0, "On the CPU, a number as the mean of a 16-bit tensor std",
     "It is rounded by way of float32", "It is rounded once", "run"},
});
// clang-format on

/// A row of kChanges. A name that is not there does not compile.
struct Rule {
  consteval Rule(const char* name) {
    while (kChanges.at(row).name != name) ++row;
  }
  size_t row = 0;
};

class TorchRelease {
 public:
  /// From text such as "2.6" or "2.10.0+cu128". It throws for a release that is not known.
  explicit TorchRelease(std::string_view version);

  /// As the constructor, but a release that is too old or too new is the nearest known one.
  static TorchRelease nearest(std::string_view version);

  /// This release, but one whose follows() throws where `installed` has another answer.
  TorchRelease checked_against(const std::optional<TorchRelease>& installed) const;

  /// Whether this release has the change. It throws where checked_against() says, so ask before
  /// anything is written. Pass `decides` as false where the answer cannot change the result.
  bool follows(Rule rule, bool decides = true) const;
  bool has(const Change& change) const { return number_ >= Number{change.minor, change.patch}; }

 private:
  /// The minor and the patch number.
  using Number = std::pair<int, int>;

  explicit TorchRelease(Number number) : number_(number) {}

  Number number_;
  std::optional<Number> installed_;
};

}  // namespace samebits::detail
