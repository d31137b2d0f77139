// vm/builtins/figure_builtins.cpp: the raw figures and settings behind system_info, system_flag, statistics and memory,
// which the modules of stdlib/system put into OTP's shapes.
//
// Threads: any scheduler.

#include <algorithm>

#include "ports/descriptors.h"
#include "vm/context/builtin.h"
#include "vm/context/process_hooks.h"
#include "vm/data/external_identities.h"
#include "vm/data/integers.h"
#include "vm/data/lists.h"
#include "vm/execution/stacktrace.h"
#include "vm/jit/jit.h"
#include "vm/memory/usage.h"
#include "vm/process/heap_sizes.h"
#include "vm/process/process.h"
#include "vm/scheduler/system.h"
#include "vm/support/machine_resources.h"
#include "vm/term/atom_limit.h"

namespace clause {
namespace {

// Without /proc, only the peak is known.
uint64_t resident_bytes() {
  const MemoryUse use = memory_use();
  return use.resident != 0 ? use.resident : peak_resident_bytes();
}

uint64_t process_bytes() {
  return Usage::total(Usage::Figure::process_bytes) + process_count() * (sizeof(Process) + sizeof(Inbox));
}

struct Figure {
  std::string_view name;
  uint64_t (*read)();
};

constexpr Figure kFigures[] = {
    {"atom_count", []() -> uint64_t { return atom_count(); }},
    {"atom_limit", []() -> uint64_t { return atom_limit(); }},
    {"process_count", []() -> uint64_t { return process_count(); }},
    {"process_limit", []() -> uint64_t { return process_limit(); }},
    {"schedulers", []() -> uint64_t { return scheduler_count(); }},
    {"context_reductions", []() -> uint64_t { return kTimeSlice; }},
    {"wordsize", []() -> uint64_t { return sizeof(Term); }},
    {"logical_processors", []() -> uint64_t { return configured_cpus(); }},
    {"logical_processors_online", []() -> uint64_t { return online_cpus(); }},
    {"logical_processors_available", []() -> uint64_t { return available_cpus(); }},
    {"collections", []() -> uint64_t { return Usage::total(Usage::Figure::collections); }},
    {"words_reclaimed", []() -> uint64_t { return Usage::total(Usage::Figure::words_reclaimed); }},
    {"largest_small", []() -> uint64_t { return Term::kMaxSmall; }},
    {"largest_integer_bytes", []() -> uint64_t { return kMaxBigLimbs * sizeof(uint64_t); }},
    {"port_limit", ports::system::descriptor_limit},  // nothing else bounds them
    {"atom_bytes", []() -> uint64_t { return atom_bytes(); }},
    {"process_bytes", process_bytes},
    {"binary_bytes", []() -> uint64_t { return Usage::total(Usage::Figure::binary_bytes); }},
    {"cpu_milliseconds", cpu_milliseconds},
    {"resident_bytes", resident_bytes},
};

Term heap_sizes(Heap& heap) {
  constexpr size_t kLargestListed = 1'000'000'000'000'000;
  ListBuilder list(heap);
  for (HeapSizes sizes; sizes.current() < kLargestListed; sizes.advance()) {
    list.push(make_unsigned(heap, sizes.current()));
  }
  return list.finish();
}

Result figure(Context& context, Atom name) {
  for (const Figure& candidate : kFigures) {
    if (candidate.name == atom_text(name)) return make_unsigned(context.heap, candidate.read());
  }
  if (name.same_word("machine"_atom)) return string_from_bytes(context.heap, machine_name());
  if (name.same_word("platform"_atom)) return string_from_bytes(context.heap, kSystemName.platform);
  if (name.same_word("flavor"_atom)) return jit::settings.enabled ? "jit"_atom : "emu"_atom;
  if (name.same_word("heap_sizes"_atom)) return heap_sizes(context.heap);
  if (name.same_word("other_nodes"_atom)) return context.heap.list_of(other_nodes_met());
  if (name.same_word("cpu_quota"_atom)) {
    const std::optional<size_t> quota = cpu_quota();
    return quota ? make_unsigned(context.heap, *quota) : "unknown"_atom;
  }
  if (name.same_word("compiler_version"_atom)) {
    return context.heap.tuple(Term::small(__GNUC__), Term::small(__GNUC_MINOR__), Term::small(__GNUC_PATCHLEVEL__));
  }
  if (name.same_word("version"_atom)) return string_from_bytes(context.heap, CLAUSE_VERSION);
  return "undefined"_atom;
}

Result scheduler_id(Context& context) { return make_unsigned(context.heap, current_scheduler()); }

Result schedulers(Context& context) {
  Heap& heap = context.heap;
  ListBuilder list(heap);
  for (size_t index = 0; index < scheduler_count(); ++index) {
    const SchedulerFigures figures = scheduler_figures(index);
    // The caller's own time slice has not been counted yet.
    const int64_t recent = index + 1 == current_scheduler() ? std::max<int64_t>(kTimeSlice - context.reductions, 0) : 0;
    list.push(heap.tuple(make_unsigned(heap, figures.reductions + static_cast<uint64_t>(recent)),
                         make_unsigned(heap, figures.context_switches), make_unsigned(heap, figures.queued),
                         Term::boolean(figures.active), make_integer(heap, figures.idle_time)));
  }
  return list.finish();
}

// What statistics/1 last answered, for the "since the last call" halves, and two switches.
constexpr std::string_view kSettingNames[] = {"runtime",          "wall_clock",          "reductions",
                                              "exact_reductions", "scheduler_wall_time", "prints_unicode"};
std::atomic<int64_t> settings[std::size(kSettingNames)];

std::atomic<int64_t>* find_setting(Term name) {
  const auto* found = std::ranges::find(kSettingNames, atom_text(name));
  return found != std::end(kSettingNames) ? &settings[found - kSettingNames] : nullptr;
}

// These belong to other parts of the VM.
std::atomic<uint32_t>* find_limit(Term name) {
  if (name.same_word("backtrace_depth"_atom)) return &backtrace_depth;
  return name.same_word("outstanding_system_requests_limit"_atom) ? &outstanding_requests_limit : nullptr;
}

Result setting(Context& /*context*/, Atom name) {
  if (const std::atomic<uint32_t>* limit = find_limit(name)) return Term::small(*limit);
  const std::atomic<int64_t>* slot = find_setting(name);
  return slot != nullptr ? Term::small(*slot) : badarg();
}

Result swap_setting(Context& /*context*/, Atom name, SmallInt value) {
  if (std::atomic<uint32_t>* limit = find_limit(name)) {
    return Term::small(limit->exchange(static_cast<uint32_t>(value.value)));
  }
  std::atomic<int64_t>* slot = find_setting(name);
  return slot != nullptr ? Term::small(slot->exchange(value.value)) : badarg();
}

// For OTP's kernel_refc, which counts the processes that want these times.
Result set_scheduler_wall_time(Context& /*context*/, Checked<&Term::is_boolean> flag) {
  return Term::boolean(find_setting("scheduler_wall_time"_atom)->exchange(flag.is_true() ? 1 : 0) != 0);
}

Result printable_range(Context& /*context*/) {
  return *find_setting("prints_unicode"_atom) != 0 ? "unicode"_atom : "latin1"_atom;
}

constexpr Builtin kBuiltins[] = {
    builtin<figure>("clause_system", "figure"),
    builtin<scheduler_id>("clause_system", "scheduler_id", Effects::local),
    builtin<schedulers>("clause_system", "schedulers"),
    builtin<setting>("clause_system", "setting"),
    builtin<swap_setting>("clause_system", "swap_setting"),
    builtin<set_scheduler_wall_time>("erts_internal", "scheduler_wall_time"),
    builtin<printable_range>("io", "printable_range"),
};
const BuiltinTable table(kBuiltins);

}  // namespace
}  // namespace clause
