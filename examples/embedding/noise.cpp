// Draws noise and then a dropout mask, as one PyTorch program on an A100 would.

#include <iostream>
#include <samebits/samebits.hpp>
#include <vector>

namespace sb = samebits;

int main() {
  try {
    sb::Generator generator({.seed = 0, .gpu = "A100"});
    std::vector<float> memory(16 * 128 * 128);
    const sb::Tensor noise = sb::Tensor::view(memory.data(), {1, 16, 128, 128});
    generator.normal(noise.shape(), {.out = noise});
    const auto [y, mask] = generator.dropout(noise, 0.1);
    std::cout << memory[0] << " became " << y.values<float>()[0] << "; the mask has " << mask.size()
              << " bytes\n";
    return memory[0] == -0.9246624F && generator.offset() == 8 ? 0 : 1;
  } catch (const sb::Error& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
