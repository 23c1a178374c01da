#pragma once

// The whole C++ interface.

#include "samebits/bucketize.hpp"
#include "samebits/diagnosis.hpp"
#include "samebits/dropout.hpp"
#include "samebits/generated/families.hpp"
#include "samebits/registry.hpp"
#include "samebits/runtime.hpp"
#include "samebits/sequence_mask.hpp"
