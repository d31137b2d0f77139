// vm/trace/system_profile.cpp: erlang:system_profile/2, which tells when processes, ports and schedulers start and stop
// having work.
//
// Threads: a process is woken by any thread, under any lock. So the state here has a lock of its own, which is taken
// last but for an inbox's, and is held while an event is sent, to keep events in order.
#include "vm/data/lists.h"
#include "vm/memory/parcel.h"
#include "vm/scheduler/clock.h"
#include "vm/scheduler/epochs.h"
#include "vm/scheduler/system.h"
#include "vm/term/shorthands.h"
#include "vm/trace/scheduling.h"
#include "vm/trace/specs.h"

namespace clause::trace {
namespace {

struct Options {
  bool exclusive = false;  // leaves out the runtime's own processes, of which Clause has none
  bool scheduler = false;
  bool runnable_procs = false;
  bool runnable_ports = false;
  uint32_t timestamp = kTimestamp;
};

struct Profile {
  std::mutex mutex;
  std::atomic<Term> profiler{Term::nil()};
  Options options;
  std::unordered_set<uint64_t> active_processes;
  std::unordered_set<size_t> active_schedulers;
};

Profile& profile() {
  static auto* const the_profile = new Profile;
  return *the_profile;
}

constinit thread_local int64_t task_start = 0;

// The profile is locked in these two.
template <class... Terms>
void report(Terms... parts) {
  Heap scratch;
  const Term message = scratch.tuple("profile"_atom, parts..., timestamp_for(scratch, profile().options.timestamp));
  const Term profiler = profile().profiler;
  if (profiler.is_local_pid()) return send_to_tracer(profiler, message);
  retire([profiler, copy = std::make_shared<const Parcel>(message)] { send_to_tracer(profiler, copy->term()); });
}

void set_scheduler_active(bool is_active) {
  std::unordered_set<size_t>& active = profile().active_schedulers;
  const size_t id = current_scheduler();
  if (!profile().options.scheduler || !(is_active ? active.insert(id).second : active.erase(id) != 0)) return;
  report("scheduler"_atom, natural(id), is_active ? "active"_atom : "inactive"_atom, natural(active.size()));
}

void scheduler_idles() {
  if (!profiles_system.load(std::memory_order_relaxed)) return;
  const std::lock_guard lock(profile().mutex);
  set_scheduler_active(false);
}

// The profiler is left out before the lock is taken, since sending it an event wakes it.
void set_process_active(Context& context, bool is_active, bool has_ended = false) {
  if (!profiles_system || context.id.same_word(profile().profiler)) return;
  Heap scratch;
  const Term function = has_ended ? Term::small(0) : current_function(context, scratch, Term::small(0));
  const std::lock_guard lock(profile().mutex);
  std::unordered_set<uint64_t>& active = profile().active_processes;
  const uint64_t word = context.id.bits();
  if (!profile().options.runnable_procs || !(is_active ? active.insert(word).second : active.erase(word) != 0)) return;
  report(context.id, is_active ? "active"_atom : "inactive"_atom, function);
}

void set_port_active(Term port, bool is_active) {
  if (!profiles_system) return;
  const std::lock_guard lock(profile().mutex);
  set_scheduler_active(true);
  if (!profile().options.runnable_ports || port.same_word(profile().profiler)) return;
  report(port, is_active ? "active"_atom : "inactive"_atom, Term::small(0));
}

constexpr std::pair<std::string_view, bool Options::*> kSwitches[] = {{"exclusive", &Options::exclusive},
                                                                      {"scheduler", &Options::scheduler},
                                                                      {"runnable_procs", &Options::runnable_procs},
                                                                      {"runnable_ports", &Options::runnable_ports}};

bool parse_option(Term option, Options& options) {
  for (const auto& [name, member] : kSwitches) {
    if (option.same_word(intern(name))) return options.*member = true;
  }
  options.timestamp = flags_named(option);
  return options.timestamp == kTimestamp || options.timestamp == kStrictTimestamp ||
         options.timestamp == kMonotonicTimestamp;
}

Result get_profiler(Context& context) {
  const Term profiler = profile().profiler;
  if (!is_live_tracer(profiler)) return "undefined"_atom;
  const std::lock_guard lock(profile().mutex);
  ListBuilder names(context.heap);
  for (const auto& [name, member] : kSwitches) {
    if (profile().options.*member) names.push(intern(name));
  }
  return context.heap.tuple(profiler, names.finish());
}

Result set_profiler(Context& context, Term profiler, ListElements given) {
  Options options;
  for (const Term option : given) {
    if (!parse_option(option, options)) return badarg();
  }
  const bool is_off = profiler.same_word("undefined"_atom) || given.begin() == given.end();
  if (!profiler.same_word("undefined"_atom) && (profiler.is_small() || !is_live_tracer(profiler))) return badarg();
  static std::once_flag hooked;
  std::call_once(hooked, add_idle_hook, scheduler_idles);
  const Result old = get_profiler(context);
  const std::lock_guard sessions_lock(mutex);
  {
    const std::lock_guard lock(profile().mutex);
    profile().profiler = is_off ? Term::nil() : profiler;
    profile().options = is_off ? Options() : options;
    profile().active_processes = {context.id.bits()};
    profile().active_schedulers = {current_scheduler()};
  }
  profiles_system = !is_off;
  publish_interests();
  return old;
}

constexpr Builtin kBuiltins[] = {builtin<get_profiler>("erlang", "system_profile"),
                                 builtin<set_profiler>("erlang", "system_profile")};
const BuiltinTable table(kBuiltins);

}  // namespace

void profile_runnable(Context& context) { set_process_active(context, true); }

void profile_running(Context& context) {
  if (!profiles_system) return;
  set_process_active(context, true);
  const std::lock_guard lock(profile().mutex);
  set_scheduler_active(true);
}

// A process that stops with reductions left waits for something.
void profile_stopped(Context& context, bool has_ended) {
  if (has_ended || context.reductions > 0) set_process_active(context, false, has_ended);
}

void port_task_starts(Term port) {
  task_start = monotonic_time();
  set_port_active(port, true);
}

void port_task_ended(Term port) {
  account_for(Work::port, monotonic_time() - task_start);
  set_port_active(port, false);
}

}  // namespace clause::trace
