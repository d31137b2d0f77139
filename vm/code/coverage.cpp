// vm/code/coverage.cpp: a module's counters, and the functions of `code` that read them.
//
// Threads: any scheduler. The counters are a resource, which the module and one of its literals hold.
#include "vm/code/coverage.h"

#include <algorithm>

#include "vm/code/module.h"
#include "vm/context/builtin.h"
#include "vm/data/integers.h"
#include "vm/data/lists.h"
#include "vm/memory/references.h"
#include "vm/term/shorthands.h"

namespace clause {
namespace {

using bytecode::CoverageMode;

constexpr std::string_view kModeNames[] = {"none", "function", "function_counters", "line", "line_counters"};

constinit std::atomic<CoverageMode> mode_for_loading{CoverageMode::none};

struct Counters final : Resource {
  Counters(size_t function_count, bytecode::Coverage coverage)
      : plan(std::move(coverage)), counts(function_count + plan.lines.size()) {}

  const bytecode::Coverage plan;
  std::vector<std::atomic<uint64_t>> counts;
};

Term name_of(CoverageMode mode) { return intern(kModeNames[static_cast<size_t>(mode)]); }

// Null unless the module is loaded, and counts.
Counters* counters_of(const Module* module) {
  return module != nullptr ? resource_of<Counters>(module->coverage_counters.term()) : nullptr;
}

Result count_visit(Context& /*context*/, Term resource, Natural index) {
  Counters* const counters = resource_of<Counters>(resource);
  if (counters == nullptr || index.value >= counters->counts.size()) return badarg();
  counters->counts[index.value].fetch_add(1, std::memory_order_relaxed);
  return Term::nil();
}

Term describe_count(Heap& heap, uint64_t count, bool is_exact) {
  return is_exact ? make_unsigned(heap, count) : Term::boolean(count != 0);
}

Term function_coverage(Heap& heap, const Module& module, const Counters& counters) {
  const bool is_exact = counters.plan.mode == CoverageMode::function_counters;
  ListBuilder list(heap);
  for (const Function& function : module.functions) {
    if (function.name.same_word("module_info"_atom) && function.arity <= 1) continue;
    list.push(heap.tuple(heap.tuple(function.name, natural(function.arity)),
                         describe_count(heap, counters.counts[function.index], is_exact)));
  }
  return list.finish();
}

Term line_coverage(Heap& heap, const Module& module, const Counters& counters, bool by_cover_id) {
  const bool is_exact = counters.plan.mode == CoverageMode::line_counters;
  size_t index = module.functions.size();
  ListBuilder list(heap);
  for (const bytecode::Coverage::Line& line : counters.plan.lines) {
    const Term key = Term::small(by_cover_id ? line.cover_id : module.image.location(line.location).line);
    list.push(heap.tuple(key, describe_count(heap, counters.counts[index++], is_exact)));
  }
  return list.finish();
}

Result get_coverage(Context& context, Atom level, Atom name) {
  const Module* const module = current_module(name);
  const Counters* const counters = counters_of(module);
  if (counters == nullptr) return badarg();
  if (level.same_word("function"_atom)) return function_coverage(context.heap, *module, *counters);
  if (level.same_word("line"_atom) && counters->plan.counts_lines()) {
    return line_coverage(context.heap, *module, *counters, /*by_cover_id=*/false);
  }
  if (level.same_word("cover_id_line"_atom) && counters->plan.mode == CoverageMode::line_counters) {
    return line_coverage(context.heap, *module, *counters, /*by_cover_id=*/true);
  }
  return badarg();
}

Result reset_coverage(Context& /*context*/, Atom name) {
  Counters* const counters = counters_of(current_module(name));
  if (counters == nullptr) return badarg();
  for (std::atomic<uint64_t>& count : counters->counts) count = 0;
  return "ok"_atom;
}

Result get_mode(Context& /*context*/) { return name_of(coverage_mode()); }

Result get_mode_of(Context& /*context*/, Atom name) {
  const Module* const module = current_module(name);
  if (module == nullptr) return badarg();
  const Counters* const counters = counters_of(module);
  return name_of(counters != nullptr ? counters->plan.mode : CoverageMode::none);
}

Result set_mode(Context& /*context*/, Atom name) {
  const auto* const found = std::ranges::find(kModeNames, atom_text(name));
  if (found == std::end(kModeNames)) return badarg();
  return name_of(mode_for_loading.exchange(static_cast<CoverageMode>(found - kModeNames)));
}

constexpr Builtin kBuiltins[] = {
    builtin<count_visit>("clause_code", "count_visit", Effects::local),
    builtin<get_coverage>("code", "get_coverage"),
    builtin<reset_coverage>("code", "reset_coverage"),
    builtin<get_mode>("code", "get_coverage_mode"),
    builtin<get_mode_of>("code", "get_coverage_mode"),
    builtin<set_mode>("code", "set_coverage_mode"),
};
const BuiltinTable table(kBuiltins);

}  // namespace

CoverageMode coverage_mode() { return mode_for_loading; }

void add_counters(Module& module, bytecode::Coverage coverage) {
  module.coverage_literal = coverage.counters_literal;
  Heap scratch;
  const Term counters = make_resource(scratch, new Counters(module.functions.size(), std::move(coverage)));
  module.coverage_counters = Parcel(counters);
}

}  // namespace clause
