#include <iostream>
#include <nlohmann/json.hpp>

#include "commands.hpp"
#include "input.hpp"
#include "literal.hpp"
#include "output.hpp"
#include "samebits/diagnosis.hpp"

namespace samebits::cli {
namespace {

using Json = nlohmann::ordered_json;

/// Text has no dtype of its own, and in one row or column no shape.
Tensor like(const NamedTensor& named, const NamedTensor& other) {
  Tensor tensor = named.tensor;
  if (!named.is_text || other.is_text) return tensor;
  const DType dtype = other.tensor.dtype();
  if (is_floating(dtype) || (tensor.dtype() == DType::Int64 &&
                             samebits::compare(tensor.to(dtype).to(DType::Int64), tensor).equal)) {
    tensor = tensor.to(dtype);
  }
  if (tensor.rank() > 1 || tensor.size() != other.tensor.size()) return tensor;
  const Tensor view = Tensor::view(tensor.data(), tensor.dtype(), other.tensor.shape());
  return {view.data(), view.dtype(), view.shape(), view.byte_strides(), {}, tensor.owner()};
}

Json as_json(const Comparison& c) {
  const auto text = [](const std::string& value) { return value.empty() ? Json() : Json(value); };
  // JSON has no infinity.
  const auto error = [](double value) { return std::isinf(value) ? Json("inf") : Json(value); };
  return {{"equal", c.equal},
          {"passed", c.passed},
          {"elements", c.elements},
          {"differing", c.differing},
          {"one_sided_nans", c.one_sided_nans},
          {"first", c.first ? Json(std::vector(c.first->begin(), c.first->end())) : Json()},
          {"ulps", c.ulps ? Json(*c.ulps) : Json()},
          {"absolute", error(c.absolute)},
          {"relative", error(c.relative)},
          {"diagnosis", text(c.diagnosis)},
          {"explanation", text(c.explanation)}};
}

class Comparer {
 public:
  explicit Comparer(const CompareArguments& arguments)
      : arguments_(arguments),
        files_{load_file(arguments.first), load_file(arguments.second)},
        options_{arguments.atol, arguments.rtol} {
    for (const TensorFile& file : files_) {
      const auto seed = file.metadata.find("seed");
      if (seed == file.metadata.end()) continue;
      uint64_t value = 0;
      const std::string& text = seed->second;
      if (std::from_chars(text.data(), text.data() + text.size(), value).ec == std::errc())
        options_.seeds.push_back(value);
    }
  }

  bool run() {
    const auto nameless = [](const TensorFile& file) {
      return file.tensors.size() == 1 && file.tensors[0].name.empty();
    };
    const auto& [ours, theirs] = files_;
    if ((ours.tensors.size() == 1 && theirs.tensors.size() == 1) || nameless(ours) ||
        nameless(theirs)) {
      const NamedTensor& first = only_tensor(ours, arguments_.first);
      add({}, &first, &only_tensor(theirs, arguments_.second));
    } else {
      std::map<std::string, std::array<const NamedTensor*, 2>> pairs;
      for (const size_t side : {0, 1}) {
        for (const NamedTensor& named : files_[side].tensors) pairs[named.name][side] = &named;
      }
      for (const auto& [name, pair] : pairs) add(name, pair[0], pair[1]);
    }
    for (const size_t side : {0, 1}) {
      const auto command = files_[side].metadata.find("command");
      if (!equal_ && command != files_[side].metadata.end())
        text_ += concat(path(side), " was drawn by: ", printable(command->second), "\n");
    }
    if (arguments_.plot) write_plot(*arguments_.plot);
    const Json all = {{"equal", equal_}, {"passed", passed_}, {"tensors", json_}};
    std::cout << (arguments_.json ? all.dump(2, ' ', false, Json::error_handler_t::replace) + "\n"
                                  : text_);
    return passed_;
  }

 private:
  const std::string& path(size_t side) const {
    return side == 0 ? arguments_.first : arguments_.second;
  }

  void add(const std::optional<std::string>& name, const NamedTensor* a, const NamedTensor* b) {
    const std::string prefix = name ? printable(*name) + ": " : "";
    Comparison result;
    Json entry = {{"name", name ? Json(*name) : Json()}};
    if (a != nullptr && b != nullptr) {
      result = samebits::compare(like(*a, *b), like(*b, *a), options_);
    } else {
      entry["only_in"] = path(a != nullptr ? 0 : 1);
      result.report = concat("only in ", path(a != nullptr ? 0 : 1), "\n");
    }
    entry.update(as_json(result));
    json_.push_back(entry);
    for (size_t start = 0, end = 0; start < result.report.size(); start = end) {
      end = result.report.find('\n', start) + 1;
      text_ += prefix + result.report.substr(start, end - start);
    }
    equal_ = equal_ && result.equal;
    passed_ = passed_ && result.passed;
    if (arguments_.plot) charts_.push_back({concat(prefix, path(0), " against ", path(1)), result});
  }

  void write_plot(const std::string& file) const {
    const std::string image = plot(charts_);
    OutputFile output(file, std::ssize(image));
    output.write(image.data(), std::ssize(image));
    output.commit();
  }

  const CompareArguments& arguments_;
  std::array<TensorFile, 2> files_;
  CompareOptions options_;
  std::string text_;
  Json json_ = Json::array();
  std::vector<TitledComparison> charts_;
  bool equal_ = true;
  bool passed_ = true;
};

}  // namespace

bool compare(const CompareArguments& arguments) {
  if (arguments.plot && !has_extension(*arguments.plot, ".svg"))
    fail_value("--plot must end in .svg, got '", *arguments.plot, "'");
  return Comparer(arguments).run();
}

}  // namespace samebits::cli
