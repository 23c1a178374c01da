// `make generate` wrote this file. Edit its source, and not the file.

#pragma once

#include "samebits/generator.hpp"
#include "samebits/tfjs.hpp"
#include "samebits/torch_common.hpp"
#include "samebits/torch_cpu.hpp"
#include "samebits/triton.hpp"
