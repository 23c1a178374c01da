// The C++ functions of 0.1.0.

#include <cstdio>
#include <samebits/samebits.hpp>
#include <vector>

namespace sb = samebits;

namespace {

void show(const char* name, const sb::Tensor& tensor) {
  const auto* bytes = static_cast<const uint8_t*>(tensor.data());
  uint32_t hash = 0;
  for (int64_t i = 0; i < tensor.size() * sb::item_size(tensor.dtype()); ++i)
    hash = hash * 31 + bytes[i];
  std::printf("%s %08x\n", name, hash);
}

}  // namespace

int main() try {
  std::vector<float> rows(2 * 40960);
  const sb::Tensor x = sb::Tensor::view(rows.data(), {2, 40960});
  const sb::Stream stream{.seed = 7, .offset = 8, .gpu = "T4", .torch_version = "2.6"};
  show("normal", sb::normal({8, 40960}, stream, {.std = 0.02, .region = {{2, 4}}, .out = x}));
  show("uniform", sb::uniform({100000}, stream, {.dtype = sb::DType::BFloat16}));
  show("randint", sb::randint({100000}, -5, 1 << 30, stream));
  show("bernoulli", sb::bernoulli({100000}, 0.3, stream));
  show("randperm", sb::randperm(1000, stream));

  sb::Generator generator({.seed = 1, .gpu = "RTX 4090"});
  const auto [y, mask] = generator.dropout(x, 0.1);
  show("dropout", y);
  show("backward", sb::dropout_backward(x, mask, 0.1));
  show("next", generator.normal({9}));
  show("bucketize", sb::bucketize(x, sb::Tensor::of<float>({-0.01F, 0, 0.01F})));
  show("sequence_mask", sb::sequence_mask(sb::Tensor::of<int>({3, 1, 2})));

  const sb::ops::Tensors outputs = sb::ops::run(
      "SequenceMask", {{"X", {sb::Tensor::of<int>({3, 1, 2})}}}, {{"out_dtype", "bool"}});
  show("by name", outputs.at("Y")[0]);
  generator.dropout(x, 1.5);
} catch (const sb::Error& error) {
  std::puts(error.what());
}
