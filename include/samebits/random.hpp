#pragma once

// PyTorch's CUDA random functions. Each gives the bits that the GPU named in the Stream draws.

#include "samebits/torch_common.hpp"
// The declarations need the types above.
#include "samebits/generated/torch_cuda.hpp"
