// Runs an operator, and prints its outputs or writes them to a file.

#include <algorithm>
#include <iostream>

#include "commands.hpp"
#include "core/element.hpp"
#include "core/shapes.hpp"
#include "output.hpp"
#include "overwrite.hpp"
#include "summary.hpp"

namespace samebits::cli {
namespace {

/// How much of a random tensor is in memory at once.
constexpr int64_t kChunkBytes = int64_t{32} << 20;

class Command {
 public:
  Command(const ops::Schema& schema, const OperatorOptions& options)
      : schema_(schema), arguments_(schema, options), metadata_(describe(schema, options)) {
    describe_outputs();
  }

  void print() const {
    const bool piecemeal = has_slices() && bytes() > kChunkBytes;
    const std::vector<Tensor> whole = piecemeal ? std::vector<Tensor>() : run(arguments_.region);
    for (size_t i = 0; i < outputs_.size(); ++i) {
      const TensorHeader& output = outputs_[i];
      const std::string text = summarize(output.dtype, output.shape, [&](const Shape& at) {
        Region one;
        for (int axis = 0; axis < at.rank(); ++axis) {
          const int64_t index = at[axis] + (piecemeal ? start_[axis] : 0);
          one.push_back({index, index + 1});
        }
        const Tensor element = piecemeal ? run(one)[0] : whole[i].slice(one);
        return detail::load_encoded(element.data(), item_size(output.dtype));
      });
      std::cout << concat(output.name, ": ", output.dtype, " ", output.shape, "\n", text, "\n");
    }
  }

  void write(const std::string& path) const {
    const std::string header = header_for(path, outputs_, metadata_);
    check_loses_no_tensors(path, outputs_);
    // The arguments are checked before the disk is touched.
    const bool chunked = has_slices() && bytes() > kChunkBytes;
    const std::vector<Tensor> whole = run(chunked ? Region{{0, 0}} : arguments_.region);
    OutputFile file(path, bytes() + std::min<int64_t>(std::ssize(header), INT64_MAX - bytes()));
    file.write(header.data(), std::ssize(header));
    if (chunked) {
      Region region;
      write_chunks(file, region, bytes());
    } else {
      for (const Tensor& tensor : whole) file.write(tensor.data(), tensor.nbytes());
    }
    file.commit();
  }

 private:
  void describe_outputs() {
    ops::TensorInfos infos;
    for (const auto& [name, tensors] : arguments_.inputs) {
      for (const Tensor& tensor : tensors) infos[name].push_back(ops::TensorInfo::constant(tensor));
    }
    // A slice of the output is cut here, since the chunks need to know where it starts.
    const Region slice = has_slices() ? arguments_.region : Region();
    const ops::TensorInfos inferred =
        ops::infer(schema_.short_name, infos, arguments_.attributes,
                   {.region = has_slices() ? Region() : arguments_.region});
    for (const ops::Port& port : arguments_.outputs) {
      const auto& list = inferred.at(port.name);
      for (size_t i = 0; i < list.size(); ++i) {
        const detail::Box box = detail::resolve(slice, list[i].shape.value());
        start_ = box.start;
        outputs_.push_back(
            {port.arity == ops::Arity::Dynamic ? concat(port.name, ".", i) : port.name,
             list[i].dtype, box.shape});
      }
    }
  }

  bool has_slices() const { return schema_.region_mode == ops::RegionMode::Slice; }

  int64_t bytes() const {
    int64_t total = 0;
    for (const TensorHeader& output : outputs_)
      total += detail::checked_bytes(output.shape, output.dtype);
    return total;
  }

  std::vector<Tensor> run(const Region& region) const {
    const ops::Tensors results =
        ops::run(schema_.short_name, arguments_.inputs, arguments_.attributes, {.region = region});
    std::vector<Tensor> all;
    for (const ops::Port& port : arguments_.outputs) {
      all.insert(all.end(), results.at(port.name).begin(), results.at(port.name).end());
    }
    return all;
  }

  /// Writes the `bytes` that lie under the leading slices in `region`, cutting the next axis.
  void write_chunks(OutputFile& file, Region& region, int64_t bytes) const {
    const Shape& shape = outputs_[0].shape;
    const auto axis = static_cast<int>(region.size());
    const int64_t row_bytes = bytes / shape[axis];
    const int64_t rows = std::max<int64_t>(kChunkBytes / row_bytes, 1);
    for (int64_t row = 0; row < shape[axis]; row += rows) {
      region.resize(axis);
      region.push_back({start_[axis] + row, start_[axis] + std::min(row + rows, shape[axis])});
      if (row_bytes > kChunkBytes) {
        write_chunks(file, region, row_bytes);
        continue;
      }
      for (int rest = axis + 1; rest < shape.rank(); ++rest)
        region.push_back({start_[rest], start_[rest] + shape[rest]});
      const Tensor chunk = run(region)[0];
      file.write(chunk.data(), chunk.nbytes());
    }
  }

  const ops::Schema& schema_;
  OperatorArguments arguments_;
  Metadata metadata_;
  /// Where the region starts.
  Shape start_;
  std::vector<TensorHeader> outputs_;
};

}  // namespace

void run_operator(const ops::Schema& schema, const OperatorOptions& options) {
  const Command command(schema, options);
  options.output ? command.write(*options.output) : command.print();
}

}  // namespace samebits::cli
