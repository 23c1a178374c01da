// `make generate` wrote this file. Edit its source, and not the file.

Tensor normal(const Shape& shape, const NormalOptions& options = {});
Tensor uniform(const Shape& shape, const UniformOptions& options = {});
Tensor randint(const Shape& shape, std::optional<int64_t> low, std::optional<int64_t> high,
               const RandintOptions& options = {});
Tensor bernoulli(const Shape& shape, const Operand& p, const BernoulliOptions& options = {});
Tensor randperm(int64_t n, const RandpermOptions& options = {});
DropoutResult dropout(const Tensor& x, double p, const DropoutOptions& options = {});
DropoutResult inplace_dropout(const Tensor& x, double p, const InplaceDropoutOptions& options = {});
DropoutResult feature_dropout(const Tensor& x, double p, const FeatureDropoutOptions& options = {});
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
Tensor dirichlet(const Tensor& concentration, const DirichletOptions& options = {});
Tensor binomial(const Tensor& count, const Tensor& prob, const BinomialOptions& options = {});
Tensor multinomial(const Tensor& weights, const MultinomialOptions& options = {});
Tensor attention_dropout_mask(const Shape& shape, double p, std::string_view backend,
                              const AttentionDropoutMaskOptions& options = {});
