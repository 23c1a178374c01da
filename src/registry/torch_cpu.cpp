// The operators on PyTorch's CPU stream, by name. Each has the arguments of its CUDA namesake.

#include "registry/torch_cpu.hpp"

#include "call/noise.hpp"
#include "ops/torch_cpu/functions.hpp"

namespace samebits::detail {
namespace {

using cpu_stream::Turn;

template <class Item>
void erase_named(std::vector<Item>& items, std::initializer_list<std::string_view> names) {
  std::erase_if(items, [&](const Item& item) {
    return std::find(names.begin(), names.end(), item.name) != names.end();
  });
}

ops::Schema schema_like(const std::vector<Operator>& cuda, std::string_view model,
                        std::string_view name, std::string_view short_name, std::string_view what) {
  ops::Schema schema = std::find_if(cuda.begin(), cuda.end(), [&](const Operator& op) {
                         return op.schema.short_name == model;
                       })->schema;
  schema.name = concat("Cpu", name);
  schema.short_name = concat("cpu-", short_name);
  schema.doc = concat(what, ", as a CPU draws it.");
  // A region does not save the time of the whole, so a front must not cut the result into regions.
  schema.has_parts = schema.has_parts || std::exchange(schema.has_regions, false);
  schema.has_stream = false;
  schema.has_cpu_stream = true;
  erase_named(schema.inputs, {"seed", "offset"});
  erase_named(schema.attributes, {"gpu"});
  for (ops::AttributeSpec& spec : schema.attributes) {
    if (spec.name == "dim_order") spec.doc = "The order of the axes in PyTorch's memory.";
  }
  schema.types.push_back({"State", {DType::UInt8}});
  schema.inputs.push_back({.name = "seed",
                           .type = "Index",
                           .doc = "The seed, of which the low 32 bits count.",
                           .arity = ops::Arity::Optional,
                           .form = ops::Form::OneElement,
                           .literal = DType::Int64,
                           .unsigned_bits = true});
  schema.inputs.push_back({.name = "state",
                           .type = "State",
                           .doc = "In place of a seed, the 5,056 bytes of torch.get_rng_state().",
                           .arity = ops::Arity::Optional,
                           .form = ops::Form::Vector});
  schema.attributes.push_back({.name = "cpu",
                               .type = ops::AttributeType::String,
                               .doc = "The machine: x86, arm or x86-baseline.",
                               .default_value = std::string("x86")});
  schema.attributes.push_back({.name = "with_state",
                               .type = ops::AttributeType::Bool,
                               .doc = "Also give the state after the draw.",
                               .default_value = false});
  schema.outputs.push_back({.name = "state",
                            .type = "State",
                            .doc = "The state after the draw, if with_state is set.",
                            .arity = ops::Arity::Optional,
                            .takes_out = false});
  return schema;
}

torch_cpu::Generator unseeded(const Arguments& arguments) {
  const auto& cpu = arguments.get<std::string>("cpu");
  const auto& version = arguments.get<std::string>("torch_version");
  cpu_stream::Machine::of(cpu, version);
  return torch_cpu::Generator(0, cpu, version);
}

OutputShapes with_state(const Arguments& arguments, OutputShapes shapes) {
  unseeded(arguments);
  if (arguments.options().cpu_generator == nullptr &&
      arguments.has("seed") == arguments.has("state"))
    fail_value("either seed or state is needed, got ", arguments.has("seed") ? "both" : "neither");
  if (arguments.get<bool>("with_state")) shapes.emplace_back(Shape{torch_cpu::kStateBytes});
  return shapes;
}

template <auto Draw>
std::vector<Tensor> run(const Arguments& arguments) {
  torch_cpu::Generator own = unseeded(arguments);
  torch_cpu::Generator* given = arguments.options().cpu_generator;
  Turn turn(given != nullptr ? *given : own);
  if (arguments.has("seed")) {
    turn.state() = cpu_stream::State::seeded(static_cast<uint64_t>(arguments.integer("seed")));
  } else if (arguments.has("state")) {
    const Tensor bytes = Call(arguments.options().execution).on_host(arguments.tensor("state"));
    turn.state() = cpu_stream::State::decode(bytes.values<uint8_t>());
  }
  std::vector<Tensor> outputs = Draw(turn, arguments);
  if (arguments.get<bool>("with_state")) {
    const std::array bytes = turn.state().encode();
    outputs.push_back(Tensor::of(std::vector(bytes.begin(), bytes.end())));
  }
  return outputs;
}

template <class Options>
Options for_fill(const Arguments& arguments, Options options) {
  options.dtype = arguments.get<DType>("dtype");
  options.region = arguments.options().region;
  options.out = arguments.out();
  options.execution = arguments.options().execution;
  return options;
}

template <auto Body>
std::vector<Tensor> normal(Turn& turn, const Arguments& a) {
  return {
      Body(turn, *a.sizes("shape"), for_fill(a, NormalOptions{a.tensor("mean"), a.tensor("std")}))};
}

std::vector<Tensor> uniform(Turn& turn, const Arguments& a) {
  return {draw_uniform(turn, *a.sizes("shape"),
                       for_fill(a, UniformOptions{a.number("low"), a.number("high")}))};
}

std::vector<Tensor> randint(Turn& turn, const Arguments& a) {
  const auto bound = [&](std::string_view name) {
    return a.has(name) ? std::optional(a.integer(name)) : std::nullopt;
  };
  return {draw_randint(turn, *a.sizes("shape"), bound("low"), bound("high"),
                       for_fill(a, RandintOptions{}))};
}

std::vector<Tensor> bernoulli(Turn& turn, const Arguments& a) {
  return {draw_bernoulli(turn, *a.sizes("shape"), a.tensor("p"), for_fill(a, BernoulliOptions{}))};
}

std::vector<Tensor> exponential(Turn& turn, const Arguments& a) {
  return {
      draw_exponential(turn, *a.sizes("shape"), for_fill(a, ExponentialOptions{a.number("rate")}))};
}

std::vector<Tensor> randperm(Turn& turn, const Arguments& a) {
  return {
      draw_randperm(turn, a.integer("n"), {a.get<DType>("dtype"), a.options().execution, a.out()})};
}

std::vector<Tensor> multinomial(Turn& turn, const Arguments& a) {
  return {draw_multinomial(turn, a.tensor("weights"),
                           {.num_samples = a.integer("num_samples"),
                            .replacement = a.get<bool>("replacement"),
                            .dim_order = a.optional_sizes("dim_order"),
                            .out = a.out(),
                            .execution = a.options().execution})};
}

std::vector<Tensor> dropout(Turn& turn, const Arguments& a) {
  const auto [y, mask] = draw_dropout(turn, a.tensor("x"), a.number("p"),
                                      {.noise_shape = a.sizes("noise_shape"),
                                       .global_shape = a.optional_sizes("global_shape"),
                                       .region = a.options().region,
                                       .dim_order = a.optional_sizes("dim_order"),
                                       .out = a.out(),
                                       .execution = a.options().execution});
  return {y, mask};
}

OutputShapes infer_fill(const Arguments& a) { return with_state(a, {infer_region(a, {})}); }

OutputShapes infer_normal(const Arguments& a) {
  return with_state(a, {infer_region(a, {"mean", "std"})});
}

OutputShapes infer_dropout(const Arguments& a) {
  const int64_t draws = infer_draws(a, "x", a.optional_sizes("global_shape"));
  return with_state(
      a, {a.info("x").shape, Shape{draws < 0 ? ops::kUnknown : packed_mask_bytes(draws)}});
}

}  // namespace

std::vector<Operator> torch_cpu_operators(const std::vector<Operator>& cuda) {
  const auto like = [&](std::string_view model, std::string_view name, std::string_view what) {
    return schema_like(cuda, model, name, model, what);
  };
  ops::Schema dropouts =
      like("dropout", "Dropout", "torch.nn.functional.dropout with a packed mask");
  erase_named(dropouts.attributes, {"storage_offset"});
  erase_named(dropouts.types, {"Seed"});
  return {
      {like("normal", "Normal", "torch.randn or torch.normal"), infer_normal,
       run<normal<cpu_stream::draw_normal>>},
      {schema_like(cuda, "normal", "StridedNormal", "strided-normal",
                   "Tensor.normal_ on a tensor that is not contiguous"),
       infer_normal, run<normal<cpu_stream::draw_strided_normal>>},
      {like("uniform", "Uniform", "torch.rand or Tensor.uniform_"), infer_fill, run<uniform>},
      {like("randint", "Randint", "torch.randint"), infer_fill, run<randint>},
      {like("bernoulli", "Bernoulli", "Tensor.bernoulli_"),
       [](const Arguments& a) { return with_state(a, {infer_region(a, {"p"})}); }, run<bernoulli>},
      {like("randperm", "Randperm", "torch.randperm"),
       [](const Arguments& a) { return with_state(a, {infer_permutation(a)}); }, run<randperm>},
      {dropouts, infer_dropout, run<dropout>},
      {like("exponential", "Exponential", "Tensor.exponential_"), infer_fill, run<exponential>},
      {like("multinomial", "Multinomial", "torch.multinomial"),
       [](const Arguments& a) { return with_state(a, {infer_samples(a)}); }, run<multinomial>}};
}

}  // namespace samebits::detail
