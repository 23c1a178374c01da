#include "core/overlap.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>

#include "core/portable.hpp"

#include "core/errors.hpp"

namespace samebits::detail {
namespace {

/// The byte offsets that tensors reach: sums of step * k for k from 0 to limit, widest step first.
class Steps {
 public:
  void add(const Tensor& tensor) {
    for (int axis = 0; axis < tensor.rank(); ++axis) {
      add(std::abs(tensor.byte_strides()[axis]), tensor.shape()[axis] - 1);
    }
    add(1, item_size(tensor.dtype()) - 1);
  }

  /// Whether every step clears all that the narrower ones reach, so that no offset comes twice.
  bool nested() const {
    for (int i = 0; i < count_; ++i) {
      if (terms_[i].step <= reach(i + 1)) return false;
    }
    return !repeated_;
  }

  /// Folds each step into a narrower one that divides it and bridges it. The offsets stay the same.
  void simplify() {
    for (int i = 0; i + 1 < count_;) {
      const Term wide = terms_[i];
      Term& narrow = terms_[i + 1];
      if (wide.step % narrow.step != 0 || wide.step / narrow.step > narrow.limit + 1) {
        ++i;
        continue;
      }
      narrow.limit += wide.step / narrow.step * wide.limit;
      std::copy(terms_.begin() + i + 1, terms_.begin() + count_--, terms_.begin() + i);
    }
  }

  bool may_reach(int64_t target, int first = 0) {
    if (first == count_) return target == 0;
    const auto [step, limit] = terms_[first];
    const int64_t lowest = ceil_div(std::max<int64_t>(target - reach(first + 1), 0), step);
    for (int64_t k = std::min(limit, target / step); k >= lowest; --k) {
      if (--budget_ < 0 || may_reach(target - k * step, first + 1)) return true;
    }
    return false;
  }

 private:
  struct Term {
    int64_t step;
    int64_t limit;
  };

  void add(int64_t step, int64_t limit) {
    if (limit == 0) return;
    Term* end = terms_.data() + count_;
    Term* found = std::find_if(terms_.data(), end, [&](Term term) { return term.step <= step; });
    if (step == 0) {
      repeated_ = true;
    } else if (found != end && found->step == step) {
      repeated_ = true;
      found->limit += limit;
    } else {
      std::copy_backward(found, end, end + 1);
      *found = {step, limit};
      ++count_;
    }
  }

  int64_t reach(int first) const {
    int64_t sum = 0;
    for (int i = first; i < count_; ++i) sum += terms_[i].step * terms_[i].limit;
    return sum;
  }

  std::array<Term, 2 * kMaxRank + 2> terms_;
  int count_ = 0;
  int budget_ = 100'000;
  bool repeated_ = false;
};

}  // namespace

Extent extent(const Tensor& tensor) {
  const auto first = reinterpret_cast<uintptr_t>(tensor.data());
  if (tensor.is_contiguous()) return {first, first + static_cast<uintptr_t>(tensor.nbytes())};
  Extent result{first, first + item_size(tensor.dtype())};
  for (int axis = 0; axis < tensor.rank(); ++axis) {
    const int64_t span = tensor.byte_strides()[axis] * (tensor.shape()[axis] - 1);
    (span < 0 ? result.begin : result.end) += span;
  }
  return result;
}

bool overlaps(const Tensor& a, const Tensor& b) {
  if (a.size() == 0 || b.size() == 0 || a.device() != b.device()) return false;
  const Extent first = extent(a);
  const Extent second = extent(b);
  if (first.end <= second.begin || second.end <= first.begin) return false;
  // Walking up from a's lowest byte and down from b's highest must be able to meet.
  Steps steps;
  steps.add(a);
  steps.add(b);
  steps.simplify();
  return steps.may_reach(static_cast<int64_t>(second.end - 1 - first.begin));
}

bool overlaps_itself(const Tensor& tensor) {
  if (tensor.is_contiguous()) return false;
  Steps steps;
  steps.add(tensor);
  return !steps.nested();
}

bool same_elements(const Tensor& a, const Tensor& b) {
  if (a.data() != b.data() || a.shape() != b.shape()) return false;
  for (int axis = 0; axis < a.rank(); ++axis) {
    if (a.shape()[axis] > 1 && a.byte_strides()[axis] != b.byte_strides()[axis]) return false;
  }
  return item_size(a.dtype()) == item_size(b.dtype());
}

void check_overlap(const Tensor& out, std::string_view name, const Tensor& input,
                   InPlace in_place) {
  if (!overlaps(out, input)) return;
  if (in_place == InPlace::Refused) fail_value("out must not share memory with ", name);
  if (!same_elements(out, input)) {
    fail_value("out overlaps ", name, " without being the same elements; pass a copy of ", name);
  }
}

}  // namespace samebits::detail
