#pragma once

#include "c_api/boundary.hpp"
#include "samebits/triton.hpp"

namespace samebits::detail::c {

inline samebits::triton::Offsets to_triton_offsets(const samebits_tensor* offsets, int64_t start,
                                                   const samebits_tensor* out) {
  if (offsets == nullptr)
    return samebits::triton::OffsetRange{to_tensor(out, "out").shape(), start};
  if (start != 0) fail_value("start must be 0 unless offsets is NULL, got ", start);
  return to_tensor(offsets, "offsets");
}

}  // namespace samebits::detail::c
