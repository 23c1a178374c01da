#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>

#include "samebits/dropout.hpp"
#include "samebits/random.hpp"

namespace samebits {

namespace detail {
class Draws;
}

/// A Stream whose offset advances as that of PyTorch's CUDA generator does. A region advances it as
/// the whole tensor would, and a call that fails does not. Threads may share one.
class SAMEBITS_API Generator {
 public:
  /// The offset must be a multiple of 4.
  explicit Generator(Stream stream);

  // <generated methods>
  Tensor normal(const Shape& shape, const NormalOptions& options = {});
  Tensor uniform(const Shape& shape, const UniformOptions& options = {});
  Tensor randint(const Shape& shape, std::optional<int64_t> low, std::optional<int64_t> high,
                 const RandintOptions& options = {});
  Tensor bernoulli(const Shape& shape, const Operand& p, const BernoulliOptions& options = {});
  Tensor randperm(int64_t n, const RandpermOptions& options = {});
  DropoutResult dropout(const Tensor& x, double p, const DropoutOptions& options = {});
  DropoutResult inplace_dropout(const Tensor& x, double p,
                                const InplaceDropoutOptions& options = {});
  DropoutResult feature_dropout(const Tensor& x, double p,
                                const FeatureDropoutOptions& options = {});
  DropoutResult alpha_dropout(const Tensor& x, double p, const AlphaDropoutOptions& options = {});
  DropoutResult feature_alpha_dropout(const Tensor& x, double p,
                                      const FeatureAlphaDropoutOptions& options = {});
  Tensor exponential(const Shape& shape, const ExponentialOptions& options = {});
  Tensor log_normal(const Shape& shape, const LogNormalOptions& options = {});
  Tensor cauchy(const Shape& shape, const CauchyOptions& options = {});
  Tensor geometric(const Shape& shape, double p, const GeometricOptions& options = {});
  Tensor rrelu_slope(const Shape& shape, const RreluSlopeOptions& options = {});
  Tensor poisson(const Tensor& rate, const PoissonOptions& options = {});
  Tensor standard_gamma(const Tensor& concentration, const StandardGammaOptions& options = {});
  Tensor multinomial(const Tensor& weights, const MultinomialOptions& options = {});
  Tensor attention_dropout_mask(const Shape& shape, double p, std::string_view backend,
                                const AttentionDropoutMaskOptions& options = {});
  // </generated>

  uint64_t seed() const;
  uint64_t offset() const;
  const std::string& gpu() const { return stream_.gpu; }
  const std::string& torch_version() const { return stream_.torch_version; }

  /// Sets the seed, and the offset to 0.
  void manual_seed(Seed seed);
  void set_offset(uint64_t offset);

  /// The bytes of torch.cuda.get_rng_state(): the seed, then the offset, each little-endian.
  std::array<uint8_t, 16> get_state() const;
  /// Takes those 16 bytes, or the 8 of a seed alone.
  void set_state(std::span<const uint8_t> state);

 private:
  friend class detail::Draws;

  Stream stream_;
};

}  // namespace samebits
