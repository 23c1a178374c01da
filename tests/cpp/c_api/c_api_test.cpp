#include <thread>

#include "samebits/samebits.h"
#include "support.hpp"

namespace samebits::test {
namespace {

/// It refers to the tensor's shape, so the tensor must outlive it.
samebits_tensor c_view(const Tensor& t) {
  return {t.data(),
          static_cast<int32_t>(t.dtype()),
          t.rank(),
          t.shape().begin(),
          t.byte_strides().begin(),
          SAMEBITS_CPU,
          0,
          nullptr};
}

struct Out {
  explicit Out(const Shape& shape, DType dtype = DType::Float32)
      : tensor(Tensor::empty(shape, dtype)), c(c_view(tensor)) {}
  Out(const Out&) = delete;
  Tensor tensor;
  samebits_tensor c;
};

#define EXPECT_OK(call) EXPECT_EQ(call, SAMEBITS_OK) << samebits_last_error()

TEST(CApi, AGeneratorDrawsAsInCpp) {
  samebits_draw draw{};
  EXPECT_OK(samebits_generator_create(7, 4, "T4", nullptr, &draw.generator));
  Generator expected({7, 4, "T4"});
  const Out floats({300, 200});
  const Out integers({500}, DType::Int32);
  EXPECT_OK(samebits_normal(&draw, 1, 2, &floats.c));
  EXPECT_TRUE(same_bits(floats.tensor, expected.normal({300, 200}, {1, 2})));
  EXPECT_OK(samebits_uniform(&draw, 1, 2, &floats.c));
  EXPECT_TRUE(same_bits(floats.tensor, expected.uniform({300, 200}, {1, 2})));
  EXPECT_OK(samebits_randint(&draw, -5, 5, &integers.c));
  EXPECT_TRUE(same_bits(integers.tensor, expected.randint({500}, -5, 5, {DType::Int32})));
  EXPECT_OK(samebits_bernoulli(&draw, 0.2, &integers.c));
  EXPECT_TRUE(same_bits(integers.tensor, expected.bernoulli({500}, 0.2, {DType::Int32})));
  EXPECT_OK(samebits_randperm(&draw, &integers.c));
  EXPECT_TRUE(same_bits(integers.tensor, expected.randperm(500, {DType::Int32})));

  std::array<uint8_t, 16> state{};
  EXPECT_OK(samebits_generator_get_state(draw.generator, state.data()));
  EXPECT_EQ(state, expected.get_state());
  state[8] = 100;
  state[9] = 0;
  uint64_t offset = 0;
  EXPECT_OK(samebits_generator_set_state(draw.generator, state.data(), state.size()));
  EXPECT_OK(samebits_generator_offset(draw.generator, &offset));
  EXPECT_EQ(offset, 100);
  samebits_generator_destroy(draw.generator);
}

TEST(CApi, DropoutOfARegion) {
  const Tensor x = ramp({3, 40});
  const samebits_tensor cx = c_view(x);
  const int64_t whole[] = {8, 40};
  const int64_t start[] = {2, 0};
  const int64_t order[] = {1, 0};
  const samebits_draw draw{nullptr, 3, 8, nullptr, "2.6", whole, start};
  const samebits_dropout_options options{nullptr, order, 2};
  const Out y({3, 40});
  const Out mask({samebits_mask_bytes(120)}, DType::UInt8);
  const Out flags({3, 40}, DType::Bool);
  const auto expected =
      dropout(x, 0.3, {3, 8, "", "2.6"}, {{}, Shape{8, 40}, {{2, 5}}, Shape{1, 0}, 2});
  EXPECT_OK(samebits_dropout(&draw, &cx, 0.3, &options, &y.c, &mask.c));
  EXPECT_TRUE(same_bits(y.tensor, expected.y));
  EXPECT_OK(samebits_unpack_mask(&mask.c, &flags.c));
  EXPECT_TRUE(same_bits(flags.tensor, unpack_mask(expected.mask, {3, 40})));
  EXPECT_OK(samebits_dropout_backward(&cx, &mask.c, 0.3, nullptr, &y.c));
  EXPECT_TRUE(same_bits(y.tensor, dropout_backward(x, expected.mask, 0.3)));
}

TEST(CApi, TheUnfusedDropouts) {
  const Tensor x = ramp({3, 40});
  const samebits_tensor cx = c_view(x);
  const int64_t whole[] = {8, 40};
  const int64_t start[] = {2, 0};
  const int64_t order[] = {1, 0};
  const samebits_draw draw{nullptr, 3, 8, nullptr, nullptr, whole, start};
  const Out y({3, 40});
  const Out mask({samebits_mask_bytes(120)}, DType::UInt8);
  const auto expect = [&](const DropoutResult& expected) {
    EXPECT_TRUE(same_bits(y.tensor, expected.y));
    EXPECT_TRUE(same_bits(mask.tensor, expected.mask));
  };
  EXPECT_OK(samebits_inplace_dropout(&draw, &cx, 0.3, order, &y.c, &mask.c));
  expect(inplace_dropout(x, 0.3, {3, 8}, {Shape{8, 40}, {{2, 5}}, Shape{1, 0}}));
  EXPECT_OK(samebits_alpha_dropout(&draw, &cx, 0.3, nullptr, &y.c, &mask.c));
  expect(alpha_dropout(x, 0.3, {3, 8}, {Shape{8, 40}, {{2, 5}}}));
  EXPECT_OK(samebits_feature_dropout(&draw, &cx, 0.3, &y.c, &mask.c));
  expect(feature_dropout(x, 0.3, {3, 8}, {Shape{8, 40}, {{2, 5}}}));
  EXPECT_OK(samebits_feature_alpha_dropout(&draw, &cx, 0.3, &y.c, &mask.c));
  expect(feature_alpha_dropout(x, 0.3, {3, 8}, {Shape{8, 40}, {{2, 5}}}));
}

TEST(CApi, AGeneratorOfTheCpuStream) {
  samebits_draw draw{};
  EXPECT_EQ(samebits_torch_cpu_generator_create(42, "m1", nullptr, &draw.generator),
            SAMEBITS_VALUE_ERROR);
  EXPECT_OK(samebits_torch_cpu_generator_create(42, nullptr, nullptr, &draw.generator));
  torch_cpu::Generator expected(42);
  const Out y({5, 40});
  const Out indices({5, 3}, DType::Int64);
  const Out order({9}, DType::Int64);
  EXPECT_OK(samebits_normal(&draw, 0, 1, &y.c));
  EXPECT_EQ(value_at(y.tensor, 0), 1.9269152879714966);  // As PyTorch printed it.
  EXPECT_OK(samebits_dropout(&draw, &y.c, 0.3, nullptr, &y.c, nullptr));
  EXPECT_TRUE(same_bits(y.tensor, expected.dropout(expected.normal({5, 40}), 0.3).y));
  EXPECT_OK(samebits_torch_cpu_strided_normal(&draw, 1, 2, &y.c));
  EXPECT_TRUE(same_bits(y.tensor, expected.strided_normal({5, 40}, {1, 2})));
  EXPECT_OK(samebits_exponential(&draw, 2, &y.c));
  EXPECT_OK(samebits_multinomial(&draw, &y.c, 3, 1, nullptr, &indices.c));
  EXPECT_TRUE(same_bits(indices.tensor,
                        expected.multinomial(expected.exponential({5, 40}, {2}), {3, true})));
  EXPECT_OK(samebits_randperm(&draw, &order.c));
  EXPECT_TRUE(same_bits(order.tensor, torch_cpu::Generator(expected).randperm(9)));
  EXPECT_OK(samebits_generator_set_state(draw.generator, expected.get_state().data(), 5056));

  std::array<uint8_t, SAMEBITS_TORCH_CPU_STATE_BYTES> state{};
  EXPECT_EQ(samebits_generator_set_state(draw.generator, state.data(), state.size()),
            SAMEBITS_VALUE_ERROR);
  EXPECT_EQ(samebits_generator_get_state(draw.generator, state.data()), SAMEBITS_VALUE_ERROR);
  EXPECT_EQ(samebits_cauchy(&draw, 0, 1, &y.c), SAMEBITS_VALUE_ERROR);
  EXPECT_STREQ(samebits_last_error(),
               "cauchy: generator must be of the CUDA stream, got one of the CPU stream");
  EXPECT_OK(samebits_torch_cpu_get_state(draw.generator, state.data()));
  EXPECT_EQ(state, expected.get_state());
  samebits_generator_destroy(draw.generator);
}

TEST(CApi, Identify) {
  const Out x({50'000});
  normal({50'000}, {77, 8, "T4"}, {.out = x.tensor});
  samebits_identification* found = nullptr;
  const samebits_range seeds{70, 10};
  samebits_identify_options options{};
  options.seeds = &seeds;
  options.seed_ranges = 1;
  EXPECT_OK(samebits_identify(&x.c, &options, &found));
  samebits_match match{};
  ASSERT_EQ(samebits_identification_match(found, 0, &match), 1);
  EXPECT_EQ(std::tuple(match.seed, match.offset, match.threads, match.exact),
            std::tuple(77, 8, 40960, 1));
  EXPECT_EQ(find_gpu(match.gpus[0]).sms * find_gpu(match.gpus[0]).threads_per_sm, 40960);
  EXPECT_EQ(samebits_identification_match(found, 1, &match), 0);
  EXPECT_NE(std::string(samebits_identification_searched(found)).find("seeds 70 to 79"),
            std::string::npos);
  samebits_identification_destroy(found);
  options.progress = [](double /*share*/, void* /*context*/) { return 1; };
  EXPECT_EQ(samebits_identify(&x.c, &options, &found), SAMEBITS_VALUE_ERROR);
}

TEST(CApi, StridesBeyondAnyMemoryAndNullNames) {
  const samebits_draw draw{};
  const Out y({3});
  for (const int64_t stride : {INT64_MIN, INT64_MAX}) {
    samebits_tensor wild = y.c;
    wild.byte_strides = &stride;
    EXPECT_EQ(samebits_normal(&draw, 0, 1, &wild), SAMEBITS_VALUE_ERROR);
    EXPECT_EQ(samebits_dropout(&draw, &wild, 0.5, nullptr, &y.c, nullptr), SAMEBITS_VALUE_ERROR);
  }
  samebits_call* call = nullptr;
  EXPECT_OK(samebits_call_create("bucketize", &call));
  EXPECT_EQ(samebits_call_add_input(call, nullptr, &y.c), SAMEBITS_VALUE_ERROR);
  samebits_call_destroy(call);
}

TEST(CApi, SamplingAndAttention) {
  samebits_draw draw{};
  EXPECT_OK(samebits_generator_create(7, 4, "T4", "2.16", &draw.generator));
  Generator expected({7, 4, "T4", "2.16"});
  const Out y({5, 40});
  const Out indices({5, 3}, DType::Int64);
  EXPECT_OK(samebits_log_normal(&draw, 1, 2, &y.c));
  EXPECT_TRUE(same_bits(y.tensor, expected.log_normal({5, 40})));
  EXPECT_OK(samebits_cauchy(&draw, 1, 2, &y.c));
  EXPECT_TRUE(same_bits(y.tensor, expected.cauchy({5, 40}, {1, 2})));
  EXPECT_OK(samebits_rrelu_slope(&draw, 1, 2, &y.c));
  EXPECT_TRUE(same_bits(y.tensor, expected.rrelu_slope({5, 40}, {1, 2})));
  EXPECT_OK(samebits_geometric(&draw, 0.5, &y.c));
  EXPECT_OK(samebits_standard_gamma(&draw, &y.c, &y.c));
  EXPECT_OK(samebits_poisson(&draw, &y.c, &y.c));
  EXPECT_TRUE(same_bits(
      y.tensor, expected.poisson(expected.standard_gamma(expected.geometric({5, 40}, 0.5)))));
  const Tensor counts = expected.geometric({5, 40}, 0.1);
  const Out shares({5, 40});
  EXPECT_OK(samebits_geometric(&draw, 0.1, &y.c));
  EXPECT_OK(samebits_dirichlet(&draw, &y.c, &shares.c));
  EXPECT_OK(samebits_binomial(&draw, &y.c, &shares.c, &y.c));
  EXPECT_TRUE(same_bits(y.tensor, expected.binomial(counts, expected.dirichlet(counts))));
  EXPECT_OK(samebits_exponential(&draw, 2, &y.c));
  EXPECT_OK(samebits_multinomial(&draw, &y.c, 3, 1, nullptr, &indices.c));
  EXPECT_TRUE(same_bits(indices.tensor,
                        expected.multinomial(expected.exponential({5, 40}, {2}), {3, true})));
  const Out doubles({4}, DType::Float64);
  EXPECT_EQ(samebits_cauchy(&draw, 0, 1, &doubles.c), SAMEBITS_UNSUPPORTED);

  const int64_t whole[] = {2, 4, 9, 9};
  const int64_t start[] = {1, 2, 0, 0};
  const int64_t part[] = {1, 2, 9, 9};
  const Out mask({samebits_mask_bytes(162)}, DType::UInt8);
  draw.global_shape = whole;
  draw.region_start = start;
  EXPECT_OK(samebits_attention_dropout_mask(&draw, part, 0.5, "flash", &mask.c));
  EXPECT_TRUE(same_bits(mask.tensor,
                        expected.attention_dropout_mask({2, 4, 9, 9}, 0.5, "flash", {{{1}, {2}}})));
  EXPECT_EQ(samebits_attention_dropout_mask(&draw, part, 0.5, nullptr, &mask.c),
            SAMEBITS_VALUE_ERROR);
  EXPECT_EQ(samebits_poisson(&draw, &y.c, &y.c), SAMEBITS_VALUE_ERROR);
  samebits_generator_destroy(draw.generator);
}

TEST(CApi, ReleasesAndCards) {
  EXPECT_STREQ(samebits_torch_version(15), "2.16");
  EXPECT_EQ(samebits_torch_version(torch_versions().size()), nullptr);
  samebits_gpu gpu{};
  EXPECT_OK(samebits_find_gpu("NVIDIA L40", &gpu));
  EXPECT_STREQ(gpu.name, "L40");
  EXPECT_EQ(std::tie(gpu.sms, gpu.threads_per_sm, gpu.capability_major, gpu.capability_minor),
            std::tuple(142, 1536, 8, 9));
  EXPECT_EQ(samebits_find_gpu("H100", &gpu), SAMEBITS_VALUE_ERROR);
}

TEST(CApi, OnlyTheNameFromGraphsAssumesACard) {
  for (const std::string_view name : {"normal", "StatelessNormal"}) {
    int64_t integers[] = {300'000, 0};
    double one = 1;
    const int64_t length = 1;
    const samebits_tensor shape{integers, SAMEBITS_INT64, 1, &length, nullptr, 0, 0, nullptr};
    const samebits_tensor zero{integers + 1, SAMEBITS_INT64, 0, nullptr, nullptr, 0, 0, nullptr};
    const samebits_tensor real{&one, SAMEBITS_FLOAT64, 0, nullptr, nullptr, 0, 0, nullptr};
    samebits_call* call = nullptr;
    ASSERT_EQ(samebits_call_create(name.data(), &call), SAMEBITS_OK);
    samebits_call_add_input(call, "shape", &shape);
    for (const char* input : {"seed", "offset"}) samebits_call_add_input(call, input, &zero);
    for (const char* input : {"mean", "std"}) samebits_call_add_input(call, input, &real);
    EXPECT_EQ(samebits_call_run(call), name == "normal" ? SAMEBITS_VALUE_ERROR : SAMEBITS_OK);
    EXPECT_TRUE(std::string_view(samebits_last_error()).starts_with("normal: gpu is needed"));
    samebits_call_destroy(call);
  }
}

TEST(CApi, ByNameWithAGeneratorARegionAndAnOutput) {
  const Tensor x = ramp({3, 40});
  const Tensor p = Tensor::scalar(0.3);
  const Tensor y = Tensor::empty({3, 50}, DType::Float32).slice({{}, {0, 40}});
  const samebits_tensor views[] = {c_view(x), c_view(p), c_view(y)};
  const int64_t whole[] = {8, 40};
  const int64_t start = 2;
  const int64_t stop = 5;
  samebits_generator* generator = nullptr;
  samebits_call* call = nullptr;
  EXPECT_OK(samebits_generator_create(7, 4, nullptr, nullptr, &generator));
  EXPECT_OK(samebits_call_create("dropout", &call));
  EXPECT_OK(samebits_call_add_input(call, "x", views));
  EXPECT_OK(samebits_call_add_input(call, "p", views + 1));
  EXPECT_OK(samebits_call_add_output(call, "y", views + 2));
  EXPECT_OK(samebits_call_set_ints(call, "global_shape", whole, 2));
  EXPECT_OK(samebits_call_set_int(call, "storage_offset", 2));
  EXPECT_OK(samebits_call_set_region(call, &start, &stop, 1));
  EXPECT_OK(samebits_call_set_generator(call, generator));
  Generator expected({7, 4});
  for (int turn = 0; turn < 2; ++turn) {
    EXPECT_OK(samebits_call_run(call));
    EXPECT_TRUE(same_bits(y, expected.dropout(x, 0.3, {{}, Shape{8, 40}, {{2, 5}}, {}, 2}).y));
  }
  samebits_tensor result{};
  EXPECT_OK(samebits_call_output(call, "y", 0, &result));
  EXPECT_EQ(std::pair(result.data, result.byte_strides[0]), std::pair(y.data(), int64_t{200}));
  EXPECT_EQ(samebits_call_add_input(call, nullptr, views), SAMEBITS_VALUE_ERROR);
  EXPECT_EQ(samebits_call_add_output(call, nullptr, views), SAMEBITS_VALUE_ERROR);
  samebits_call_destroy(call);
  samebits_generator_destroy(generator);
}

TEST(CApi, ByNameWithAGeneratorOfTheCpuStream) {
  const Tensor n = Tensor::scalar(int64_t{50});
  const samebits_tensor n_view = c_view(n);
  const Out y({50}, DType::Int64);
  samebits_generator* generator = nullptr;
  samebits_call* call = nullptr;
  EXPECT_OK(samebits_torch_cpu_generator_create(7, nullptr, nullptr, &generator));
  EXPECT_OK(samebits_call_create("cpu-randperm", &call));
  EXPECT_OK(samebits_call_add_input(call, "n", &n_view));
  EXPECT_OK(samebits_call_add_output(call, "y", &y.c));
  EXPECT_OK(samebits_call_set_generator(call, generator));
  torch_cpu::Generator expected(7);
  for (int turn = 0; turn < 2; ++turn) {
    EXPECT_OK(samebits_call_run(call));
    EXPECT_TRUE(same_bits(y.tensor, expected.randperm(50)));
  }
  samebits_call_destroy(call);
  samebits_generator_destroy(generator);
}

TEST(CApi, TheOtherOperators) {
  const Tensor x = ramp({200});
  const Tensor limits = Tensor::of<float>({-1, 0, 2});
  const samebits_tensor cx = c_view(x);
  const samebits_tensor climits = c_view(limits);
  const Out y({200});
  const Out buckets({200}, DType::Int32);
  const Out mask({3, 4}, DType::Bool);
  const double seed = 42;
  EXPECT_OK(samebits_tfjs_dropout(&cx, 0.5, nullptr, nullptr, &seed, &y.c));
  EXPECT_TRUE(same_bits(y.tensor, tfjs_dropout(x, 0.5, {.seed = "42"})));
  EXPECT_OK(samebits_bucketize(&cx, &climits, 1, &buckets.c));
  EXPECT_TRUE(same_bits(buckets.tensor, bucketize(x, limits, {true, DType::Int32})));
  EXPECT_OK(samebits_boosted_trees_bucketize(1, &cx, &climits, &buckets.c));
  EXPECT_TRUE(same_bits(buckets.tensor, boosted_trees_bucketize({x}, {limits})[0]));
  EXPECT_OK(samebits_sequence_mask(&climits, &mask.c));
  EXPECT_TRUE(same_bits(mask.tensor, sequence_mask(limits, {4, DType::Bool})));
  const Tensor zeros = Tensor::of<int32_t>({0, 0, 0});
  const samebits_tensor czeros = c_view(zeros);
  const Out no_columns({3, 0});
  EXPECT_OK(samebits_sequence_mask(&czeros, &no_columns.c));
  EXPECT_EQ(samebits_sequence_mask(&climits, &no_columns.c), SAMEBITS_VALUE_ERROR);
}

TEST(CApi, RunsAndInfersByName) {
  EXPECT_STREQ(samebits_op_name(0), "StatelessNormal");
  EXPECT_EQ(samebits_op_name(ops::names().size()), nullptr);
  EXPECT_STREQ(samebits_op_member("SequenceMask", SAMEBITS_ATTRIBUTE, 1), "out_dtype");

  const Tensor lengths = Tensor::of<int32_t>({3, 1, 2});
  samebits_tensor input = c_view(lengths);
  samebits_tensor y{};
  samebits_call* call = nullptr;
  EXPECT_OK(samebits_call_create("SequenceMask", &call));
  EXPECT_OK(samebits_call_add_input(call, "X", &input));
  EXPECT_OK(samebits_call_set_string(call, "out_dtype", "uint8"));
  EXPECT_OK(samebits_call_run(call));
  EXPECT_OK(samebits_call_output(call, "Y", 0, &y));
  const auto* bytes = static_cast<const uint8_t*>(y.data);
  EXPECT_EQ(std::vector(bytes, bytes + y.shape[0] * y.shape[1]),
            (std::vector<uint8_t>{1, 1, 1, 1, 0, 0, 1, 1, 0}));
  EXPECT_EQ(samebits_call_output(call, "Y", 1, &y), SAMEBITS_VALUE_ERROR);
  samebits_call_destroy(call);

  input.data = nullptr;
  EXPECT_OK(samebits_call_create("sequence-mask", &call));
  EXPECT_OK(samebits_call_add_input(call, "X", &input));
  EXPECT_OK(samebits_call_infer(call));
  EXPECT_OK(samebits_call_output(call, "Y", 0, &y));
  EXPECT_EQ(std::vector(y.shape, y.shape + y.rank), (std::vector<int64_t>{3, -1}));
  EXPECT_EQ(samebits_call_run(call), SAMEBITS_VALUE_ERROR);
  samebits_call_destroy(call);
}

TEST(CApi, ErrorsAreStatusesWithAMessagePerThread) {
  const samebits_draw draw{};
  const Out y({4});
  const Out integers({4}, DType::Int8);
  EXPECT_EQ(samebits_normal(&draw, 0, -1, &y.c), SAMEBITS_VALUE_ERROR);
  std::thread([&] {
    EXPECT_STREQ(samebits_last_error(), "");
    EXPECT_EQ(samebits_normal(&draw, 0, 1, &integers.c), SAMEBITS_TYPE_ERROR);
  }).join();
  EXPECT_STREQ(samebits_last_error(), "normal: std must be at least 0, got -1");

  EXPECT_EQ(samebits_normal(nullptr, 0, 1, &y.c), SAMEBITS_VALUE_ERROR);
  EXPECT_STREQ(samebits_last_error(), "normal: draw must not be NULL");
  EXPECT_EQ(samebits_bucketize(&y.c, &y.c, 0, nullptr), SAMEBITS_VALUE_ERROR);
  EXPECT_EQ(samebits_tfjs_dropout(&y.c, 0.5, nullptr, nullptr, nullptr, nullptr),
            SAMEBITS_VALUE_ERROR);
  EXPECT_EQ(samebits_dropout(&draw, &y.c, 0.5, nullptr, &y.c, &integers.c), SAMEBITS_TYPE_ERROR);
  EXPECT_STREQ(samebits_last_error(), "dropout: mask must be uint8, got int8");
  EXPECT_EQ(samebits_call_run(nullptr), SAMEBITS_VALUE_ERROR);
  samebits_call* call = nullptr;
  EXPECT_EQ(samebits_call_create("Nope", &call), SAMEBITS_VALUE_ERROR);
  EXPECT_EQ(call, nullptr);
}

}  // namespace
}  // namespace samebits::test
