#pragma once

// What a random function draws from: a generator of either stream, or a seed and an offset.

#include "arrays.hpp"
#include "layouts.hpp"

namespace samebits::python {

template <class F>
auto without_gil(const F& f) {
  const nb::gil_scoped_release released;
  return f();
}

/// A generator as Python holds it.
template <class Base>
struct Bound : Base {
  template <class... Arguments>
  explicit Bound(nb::handle torch_version, const Arguments&... arguments)
      : Base(arguments...), names_release(!torch_version.is_none()) {}

  /// Whether its maker gave a torch_version.
  bool names_release;
};

/// Make it once the call's arrays and dtypes are read. If any was PyTorch's and no release is
/// named, then while this lives the library refuses what the installed release draws otherwise.
class Source {
 public:
  /// `given` is a generator, or a tuple for read_stream.
  Source(const Arrays& arrays, nb::handle given);

  /// Null unless the source is such a generator.
  Generator* generator() const { return generator_; }
  torch_cpu::Generator* cpu_generator() const { return cpu_generator_; }
  StreamRules rules() const;
  void check_layouts(const LayoutArguments& given) const {
    python::check_layouts(arrays_, arrays_.function(), rules(), given);
  }

  template <class Stateless, class Stateful>
  auto draw(const Stateless& stateless, const Stateful& stateful) const {
    if (cpu_generator_ != nullptr) throw nb::type_error("the CPU's stream lacks this function");
    return without_gil(
        [&] { return generator_ != nullptr ? stateful(*generator_) : stateless(*stream_); });
  }

  /// For a function that the CPU's stream has too.
  template <class Stateless, class Stateful>
  auto draw_on_either(const Stateless& stateless, const Stateful& stateful) const {
    if (cpu_generator_ == nullptr) return draw(stateless, stateful);
    return without_gil([&] { return stateful(*cpu_generator_); });
  }

 private:
  const Arrays& arrays_;
  std::optional<Stream> stream_;
  Bound<Generator>* generator_ = nullptr;
  Bound<torch_cpu::Generator>* cpu_generator_ = nullptr;
  std::optional<detail::InstalledRelease> installed_;
};

}  // namespace samebits::python
