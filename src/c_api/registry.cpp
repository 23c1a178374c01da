// Operators by name.

#include <algorithm>

#include "c_api/generators.hpp"

using namespace samebits;
using namespace samebits::detail;
using namespace samebits::detail::c;

struct samebits_call {
  std::string name;
  ops::TensorInfos inputs{};
  ops::Attributes attributes{};
  /// The CUDA stream of the first tensor on a device.
  std::optional<void*> cuda_stream{};
  ops::RunOptions options{};
  ops::TensorInfos outputs{};
};

namespace {

/// The registry's own messages begin with the operator's name.
std::string_view name_of(const samebits_call* call) {
  return call != nullptr ? std::string_view(call->name) : "call";
}

template <class Make>
samebits_status set_attribute(samebits_call* call, const char* name, const Make& make) {
  return shielded(name_of(call),
                  [&] { required(call, "call")->attributes[required(name, "name")] = make(); });
}

template <class Item>
const char* name_at(const std::vector<Item>& items, size_t index) {
  return index < items.size() ? items[index].name.c_str() : nullptr;
}

}  // namespace

const char* samebits_op_name(size_t index) {
  const char* name = nullptr;
  shielded("op_name", [&] {
    const std::vector<std::string> names = ops::names();
    if (index < names.size()) name = ops::schema(names[index]).name.c_str();
  });
  return name;
}

const char* samebits_op_member(const char* op, int kind, size_t index) {
  const char* name = nullptr;
  shielded("op_member", [&] {
    const ops::Schema& schema = ops::schema(required(op, "op"));
    if (kind == SAMEBITS_INPUT) name = name_at(schema.inputs, index);
    if (kind == SAMEBITS_ATTRIBUTE) name = name_at(schema.attributes, index);
    if (kind == SAMEBITS_OUTPUT) name = name_at(schema.outputs, index);
  });
  return name;
}

samebits_status samebits_call_create(const char* op, samebits_call** call) {
  return shielded("call_create", [&] {
    ops::schema(required(op, "op"));
    required(call, "call");
    *call = new samebits_call{op};
  });
}

void samebits_call_destroy(samebits_call* call) { delete call; }

samebits_status samebits_call_add_input(samebits_call* call, const char* name,
                                        const samebits_tensor* tensor) {
  return shielded(name_of(call), [&] {
    required(call, "call");
    required(name, "name");
    ops::TensorInfo info{to_dtype(required(tensor, name)->dtype, name)};
    if (tensor->rank != -1) {
      const Shape shape = to_shape(tensor->shape, tensor->rank, name);
      const bool sized =
          std::none_of(shape.begin(), shape.end(), [](int64_t size) { return size < 0; });
      info.shape = shape;
      if (tensor->data != nullptr || (sized && shape.count() == 0))
        info.value = to_tensor(tensor, name);
    }
    call->inputs[name].push_back(info);
    if (info.value.device().is_cuda() && !call->cuda_stream)
      call->cuda_stream = tensor->cuda_stream;
  });
}

samebits_status samebits_call_set_bool(samebits_call* call, const char* name, int value) {
  return set_attribute(call, name, [&] { return value != 0; });
}

samebits_status samebits_call_set_int(samebits_call* call, const char* name, int64_t value) {
  return set_attribute(call, name, [&] { return value; });
}

samebits_status samebits_call_set_float(samebits_call* call, const char* name, double value) {
  return set_attribute(call, name, [&] { return value; });
}

samebits_status samebits_call_set_string(samebits_call* call, const char* name, const char* value) {
  return set_attribute(call, name, [&] { return std::string(required(value, "value")); });
}

samebits_status samebits_call_set_ints(samebits_call* call, const char* name, const int64_t* values,
                                       size_t count) {
  return set_attribute(call, name, [&] {
    if (count > 0) required(values, "values");
    return std::vector<int64_t>(values, values + count);
  });
}

samebits_status samebits_call_set_generator(samebits_call* call, samebits_generator* generator) {
  return shielded(name_of(call), [&] {
    required(call, "call")->options.generator =
        generator != nullptr ? generator->generator.get() : nullptr;
  });
}

samebits_status samebits_call_set_region(samebits_call* call, const int64_t* starts,
                                         const int64_t* stops, size_t count) {
  return shielded(name_of(call), [&] {
    if (count > kMaxRank) fail_value("region may have at most ", kMaxRank, " slices, got ", count);
    Region region;
    for (size_t i = 0; i < count; ++i)
      region.push_back({required(starts, "starts")[i], required(stops, "stops")[i]});
    required(call, "call")->options.region = std::move(region);
  });
}

samebits_status samebits_call_add_output(samebits_call* call, const char* name,
                                         const samebits_tensor* tensor) {
  return shielded(name_of(call), [&] {
    required(name, "name");
    const Tensor out = to_tensor(tensor, name);
    required(call, "call")->options.out[name].push_back(out);
    if (out.device().is_cuda() && !call->cuda_stream) call->cuda_stream = tensor->cuda_stream;
  });
}

samebits_status samebits_call_run(samebits_call* call) {
  return shielded(name_of(call), [&] {
    ops::Tensors inputs;
    for (const auto& [name, infos] : required(call, "call")->inputs) {
      for (const ops::TensorInfo& info : infos) {
        if (!info.value.defined()) fail_value("the data of ", name, " must not be NULL");
        inputs[name].push_back(info.value);
      }
    }
    call->options.execution.cuda_stream = call->cuda_stream.value_or(nullptr);
    ops::TensorInfos outputs;
    for (const auto& [name, tensors] :
         ops::run(call->name, inputs, call->attributes, call->options)) {
      for (const Tensor& tensor : tensors)
        outputs[name].push_back(ops::TensorInfo::constant(tensor));
    }
    call->outputs = std::move(outputs);
  });
}

samebits_status samebits_call_infer(samebits_call* call) {
  return shielded(name_of(call), [&] {
    required(call, "call");
    call->outputs = ops::infer(call->name, call->inputs, call->attributes, call->options);
  });
}

samebits_status samebits_call_output(const samebits_call* call, const char* name, size_t index,
                                     samebits_tensor* tensor) {
  return shielded(name_of(call), [&] {
    const ops::TensorInfos& outputs = required(call, "call")->outputs;
    const auto found = outputs.find(required(name, "name"));
    if (found == outputs.end() || index >= found->second.size()) {
      fail_value("the call has made no output ", name, "[", index, "]");
    }
    const auto& [dtype, shape, value] = found->second[index];
    const bool cuda = value.device().is_cuda();
    *required(tensor, "tensor") = {value.data(),
                                   static_cast<int32_t>(dtype),
                                   shape ? shape->rank() : -1,
                                   shape ? shape->begin() : nullptr,
                                   value.is_contiguous() ? nullptr : value.byte_strides().begin(),
                                   cuda ? SAMEBITS_CUDA : SAMEBITS_CPU,
                                   value.device().index,
                                   call->cuda_stream.value_or(nullptr)};
  });
}
