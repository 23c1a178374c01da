// `make generate` wrote this file. Edit its source, and not the file.

#include "families/tfjs/generated/bodies.hpp"

namespace samebits {

Tensor tfjs_dropout(const Tensor& x, double rate, const TfjsDropoutOptions& options) {
  return detail::guarded("tfjs_dropout",
                         [&] { return detail::tfjs::draw_tfjs_dropout(x, rate, options); });
}

}  // namespace samebits
