// vm/builtins/processors.cpp: the builtins of clause_processors, which binds schedulers to processors.
//
// Threads: any scheduler.
#include <mutex>

#include "ports/affinity.h"
#include "vm/context/builtin.h"
#include "vm/data/lists.h"
#include "vm/memory/parcel.h"
#include "vm/scheduler/binding.h"
#include "vm/scheduler/system.h"
#include "vm/support/machine_resources.h"
#include "vm/term/shorthands.h"

namespace clause {
namespace {

std::mutex choices_mutex;

// Needs the mutex.
Parcel& stored_choices() {
  static auto* const instance = new Parcel("none"_atom);
  return *instance;
}

Result choices(Context& context) {
  const std::lock_guard lock(choices_mutex);
  return stored_choices().copy_to(context.heap);
}

Result choose(Context& /*context*/, Term new_choices, ListElements processors) {
  Bindings wanted;
  for (const Term processor : processors) {
    if (!Natural::accepts(processor)) return badarg();
    if (wanted.size() < scheduler_count()) wanted.emplace_back(static_cast<uint32_t>(processor.as_small()));
  }
  Parcel copy(new_choices);
  const std::lock_guard lock(choices_mutex);
  std::swap(stored_choices(), copy);
  bind_schedulers(std::move(wanted));
  return "ok"_atom;
}

Result bindings(Context& context) {
  Bindings all = scheduler_bindings();
  all.resize(scheduler_count());
  std::vector<Term> terms;
  for (const std::optional<uint32_t>& processor : all)
    terms.push_back(processor ? natural(*processor) : "unbound"_atom);
  return context.heap.tuple_of(terms);
}

Result allowed(Context& context) {
  ListBuilder list(context.heap);
  for (const uint32_t processor : ports::allowed_processors()) list.push(natural(processor));
  return list.finish();
}

Result recount(Context& /*context*/) { return recount_available_cpus() ? "changed"_atom : "unchanged"_atom; }

constexpr Builtin kBuiltins[] = {
    builtin<choices>("clause_processors", "choices"),   builtin<choose>("clause_processors", "choose"),
    builtin<bindings>("clause_processors", "bindings"), builtin<allowed>("clause_processors", "allowed"),
    builtin<recount>("clause_processors", "recount"),
};
const BuiltinTable table(kBuiltins);

}  // namespace
}  // namespace clause
