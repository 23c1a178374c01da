#include <algorithm>

#include "support.hpp"

namespace samebits::test {
namespace {

constexpr Device kGpu = Device::cuda();

TEST(CudaOnHost, EveryKernelEqualsTheCpuForSeveralLaunchShapes) {
  const std::vector<Result> expected = run_scenarios();
  for (const auto& [blocks, threads] : {std::pair{1, 1}, {3, 32}, {7, 100}, {40, 256}}) {
    const HostDriverScope driver(blocks, threads);
    EXPECT_TRUE(same_results(run_scenarios(kGpu), expected)) << blocks << " x " << threads;
    for (const auto& [kernel, count] : HostDriverScope::log().launches)
      EXPECT_GT(count, 0) << kernel << " never ran";
  }
}

TEST(Gpu, EveryKernelEqualsTheCpu) {
  if (cuda_device_count() == 0) GTEST_SKIP() << "no GPU";
  EXPECT_TRUE(same_results(run_scenarios(kGpu), run_scenarios()));
}

TEST(CudaOnHost, RegionsReachBeyond32Bits) {
  const HostDriverScope driver(2, 64);
  const Shape shape{1 << 20, 1 << 20};
  const Region region{{-3}, {-1000}};
  const Stream stream{.seed = 1, .gpu = "H100 SXM"};
  EXPECT_TRUE(same_bits(normal(shape, stream, {.region = region, .execution = {.device = kGpu}}),
                        normal(shape, stream, {.region = region})));
  const Tensor x = ramp({3, 1000});
  const DropoutOptions part{.global_shape = shape, .region = region};
  EXPECT_TRUE(same_bits(dropout(x.to(kGpu), 0.5, stream, part).y, dropout(x, 0.5, stream, part).y));
}

TEST(CudaOnHost, LaunchesGoToTheCallersStreamAndDoNotWait) {
  const HostDriverScope driver(1, 32);
  int marker = 0;
  const Execution execution{.cuda_stream = &marker};
  const Tensor x = Tensor::empty({100}, DType::Float32, Device::cuda(1));
  normal({100}, {}, {.out = x, .execution = execution});
  const auto [y, mask] = dropout(x, 0.5, {}, {.execution = execution});
  dropout_backward(y, mask, 0.5, {.execution = execution});
  tfjs_dropout(x, 0.5, {.execution = execution});
  sequence_mask(x, {.maxlen = 4, .execution = execution});
  EXPECT_EQ(HostDriverScope::log().transfers, 0);
  EXPECT_EQ(HostDriverScope::log().last_stream, &marker);
  EXPECT_EQ(HostDriverScope::log().last_device, 1);
  EXPECT_EQ(mask.device(), Device::cuda(1));
  // It waits once, to check the boundaries. No result needs the stream when it is freed.
  const Tensor boundaries = Tensor::of<float>({1, 2}).to(Device::cuda(1));
  HostDriverScope::log().transfers = 0;
  const Tensor buckets = bucketize(x, boundaries, {.execution = execution});
  const Tensor order = randperm(9, {}, {.execution = {Device::cuda(1), &marker}});
  EXPECT_EQ(HostDriverScope::log().transfers, 1);
  EXPECT_EQ(HostDriverScope::log().tied_to_a_stream, 0);
}

TEST(CudaOnHost, BadArgumentsAreNamed) {
  const HostDriverScope driver(2, 2);
  const Tensor x = ramp({300});
  EXPECT_TRUE(fails([&] { dropout(x.to(kGpu), 0.5, {}, {.out = x}); }, ErrorKind::Value,
                    {"out is on cpu", "x is on cuda:0"}));
  EXPECT_TRUE(fails([&] { bucketize(x.to(kGpu), x.to(Device::cuda(1))); }, ErrorKind::Value,
                    {"boundaries is on cuda:1"}));
  EXPECT_TRUE(fails([&] { bucketize(x.to(kGpu), x.to(kGpu)); }, ErrorKind::Value,
                    {"ascend", "position 251"}));
  EXPECT_TRUE(fails([&] { normal({100}, {}, {.std = x.to(kGpu).slice({{200}})}); },
                    ErrorKind::Value, {"std", "-7.8125 at position 51"}));
  const Tensor bytes = Tensor::empty({9}, DType::UInt8, kGpu);
  const Tensor odd = Tensor::view(static_cast<char*>(bytes.data()) + 1, DType::Float32, {2}, kGpu);
  EXPECT_TRUE(
      fails([&] { dropout(odd, 0.5, {}); }, ErrorKind::Value, {"x is on cuda:0", "aligned"}));
}

TEST(CudaOnHost, AFailedLaunchIsReportedAndLeavesTheGenerator) {
  const HostDriverScope driver(1, 1);
  HostDriverScope::log().fail_launches = true;
  Generator generator({.offset = 12});
  EXPECT_TRUE(fails([&] { generator.normal({4}, {.execution = {.device = kGpu}}); },
                    ErrorKind::Device, {"normal: CUDA failed"}));
  EXPECT_EQ(generator.offset(), 12);
}

TEST(CudaOnHost, NoDrawIsCapturedIntoAGraph) {
  const HostDriverScope driver(1, 1);
  const Tensor x = Tensor::of<float>({1, 2, 3, 4, 5, 6}).to(kGpu);
  const Tensor rows = Tensor::view(x.data(), DType::Float32, {2, 3}, kGpu);
  const Tensor out = x.to(kGpu);
  const Tensor mask = dropout(x, 0.5, {}).mask;
  const Execution execution{
      .device = kGpu, .allocate = [](const Shape& shape, DType dtype, Device) {
        const Tensor host = Tensor::empty(shape, dtype);
        return Tensor(host.data(), dtype, shape, host.byte_strides(), kGpu, host.owner());
      }};
  Generator g({.offset = 12});
  HostDriverScope::Log& log = HostDriverScope::log();
  const HostDriverScope::Log before = log;
  log.capturing = true;
  const std::vector<std::function<void()>> calls = {
      [&] { normal({6}, {}, {.out = out}); },
      [&] { g.normal({6}, {.out = out}); },
      [&] { g.bernoulli({6}, 0.5, {.execution = execution}); },
      [&] { g.randperm(6, {.execution = execution}); },
      [&] { g.dropout(x, 0.5, {.execution = execution}); },
      [&] { g.alpha_dropout(x, 0.5, {.execution = execution}); },
      [&] { g.poisson(x, {.execution = execution}); },
      [&] { g.multinomial(rows, {.execution = execution}); },
      [&] {
        g.attention_dropout_mask({1, 1, 4, 4}, 0.5, "flash", {.execution = execution});
      },
      [&] { tfjs_dropout(x, 0.5, {.execution = execution}); },
      [&] { x.to(Device{}); }};
  for (const auto& call : calls)
    EXPECT_TRUE(fails(call, ErrorKind::Unsupported, {"capturing a CUDA graph"}));
  EXPECT_EQ(g.offset(), 12);
  EXPECT_EQ(log.launches, before.launches);
  EXPECT_EQ(log.transfers, before.transfers);
  // These only launch kernels on the caller's memory, which a graph repeats rightly.
  dropout_backward(x, mask, 0.5, {.out = out});
  unpack_mask(mask, {6}, execution);
  EXPECT_NE(log.launches, before.launches);
}

TEST(Cuda, WithoutAGpuItSaysSo) {
  if (cuda_device_count() > 0) GTEST_SKIP() << "there is a GPU";
  EXPECT_TRUE(fails([] { normal({4}, {}, {.execution = {.device = kGpu}}); }, ErrorKind::Device,
                    {"normal: ", build_info().cuda ? "CUDA failed" : "no CUDA back end"}));
}

}  // namespace
}  // namespace samebits::test
