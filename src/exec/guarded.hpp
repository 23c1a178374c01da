#pragma once

#include <new>
#include <string_view>

#include "core/errors.hpp"
#include "core/float_environment.hpp"

namespace samebits::detail {

/// Runs an operator's body in the default float environment, and puts its name on any error.
template <class F>
auto guarded(std::string_view name, const F& body) {
  const DefaultFloatEnvironment environment;
  try {
    return body();
  } catch (const Error& error) {
    throw Error(error.kind(), concat(name, ": ", error.what()));
  } catch (const std::bad_alloc&) {
    throw Error(ErrorKind::Memory, concat(name, ": out of memory"));
  }
}

/// Runs the body of a random function, guarded, with a lease on `source`: a generator, or a seed
/// and an offset that stand in for one.
template <class Lease, class Source, class Body, class Options, class... Arguments>
auto with_lease(std::string_view name, Source& source, Body body, const Options& options,
                const Arguments&... arguments) {
  return guarded(name, [&] {
    Lease lease(source, options.execution.caller);
    return body(lease, arguments..., options);
  });
}

}  // namespace samebits::detail
