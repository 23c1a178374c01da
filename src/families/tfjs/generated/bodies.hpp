// `make generate` wrote this file. Edit its source, and not the file.

#pragma once

// The body of each function, to which all its fronts lead.

#include "registry/operator.hpp"
#include "samebits/tfjs.hpp"

namespace samebits::detail::tfjs {

Tensor draw_tfjs_dropout(const Tensor& x, double rate, const TfjsDropoutOptions& options);

OutputShapes infer_tfjs_dropout(const Arguments& arguments);

}  // namespace samebits::detail::tfjs
