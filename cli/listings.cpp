#include <iomanip>
#include <iostream>

#include "commands.hpp"
#include "formats.hpp"
#include "samebits/samebits.hpp"

namespace samebits::cli {
namespace {

std::string types_of(const ops::Schema& schema, const ops::Port& port, bool is_output) {
  for (const ops::Port& input : schema.inputs) {
    if (is_output && input.type == port.type) return concat("as `", input.name, "`");
  }
  for (const auto& [variable, dtypes] : schema.types) {
    if (variable == port.type) return alternatives(dtypes);
  }
  return concat("`", port.type, "`");
}

void print_ports(const ops::Schema& schema, const std::vector<ops::Port>& ports, bool is_output) {
  constexpr std::array kArities = {"", "optional ", "dynamic "};
  constexpr std::array kForms = {"", "; one element", "; rank 1"};
  for (const ops::Port& port : ports) {
    std::cout << concat("| ", kArities[static_cast<size_t>(port.arity)],
                        is_output ? "output" : "input", " | `", port.name, "` | ",
                        types_of(schema, port, is_output), kForms[static_cast<size_t>(port.form)],
                        " | ", port.doc, " |\n");
  }
}

}  // namespace

void list_operators() {
  for (const std::string& name : ops::names()) {
    const ops::Schema& schema = ops::schema(name);
    std::cout << std::left << std::setw(25) << schema.short_name << std::setw(30) << name
              << schema.doc << '\n';
  }
}

void print_reference() {
  std::cout
      << "# Operator reference\n\n`samebits ops --markdown` writes this page from the registry. "
         "[Operators](operators.md) has the rules and the corners.\n";
  for (const std::string& name : ops::names()) {
    const ops::Schema& schema = ops::schema(name);
    std::cout << concat("\n## ", name, "\n\n", schema.doc, " Short name: `", schema.short_name,
                        "`.\n\n| | Name | Type | Meaning |\n|---|---|---|---|\n");
    print_ports(schema, schema.inputs, false);
    for (const ops::AttributeSpec& spec : schema.attributes) {
      const std::string fallback = default_text(spec);
      std::cout << concat(
          "| ", spec.required ? "required " : "", "attribute | `", spec.name, "` | ",
          spec.dtypes.empty() ? std::string(ops::type_name(spec.type)) : alternatives(spec.dtypes),
          fallback.empty() ? "" : concat("; default `", fallback, "`"), " | ", spec.doc, " |\n");
    }
    print_ports(schema, schema.outputs, true);
  }
}

void print_info() {
  const BuildInfo info = build_info();
  std::cout << concat("version: ", info.version, "\ncompiler: ", info.compiler,
                      "\nhighway: ", info.highway, "\nopenmp: ", info.openmp ? "yes" : "no",
                      "\ncuda: ", info.cuda ? "yes" : "no", "\nthreads: ", num_threads(),
                      "\ncpu target: ", cpu_target(), " (of ", alternatives(cpu_targets()), ")\n");
}

}  // namespace samebits::cli
