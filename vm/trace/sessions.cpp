// vm/trace/sessions.cpp: the table of sessions, their builtins, and sending an event to a tracer.
//
// Threads: as sessions.h says.
#include "vm/trace/sessions.h"

#include <algorithm>

#include "vm/memory/references.h"
#include "vm/process/messages.h"
#include "vm/process/process.h"
#include "vm/scheduler/epochs.h"
#include "vm/trace/port_events.h"
#include "vm/trace/saved_calls.h"
#include "vm/trace/scheduling.h"
#include "vm/trace/tokens.h"

namespace clause::trace {
namespace {

constexpr std::string_view kFlagNames[] = {"timestamp",
                                           "strict_monotonic_timestamp",
                                           "monotonic_timestamp",
                                           "send",
                                           "receive",
                                           "set_on_spawn",
                                           "call",
                                           "procs",
                                           "set_on_first_spawn",
                                           "set_on_link",
                                           "set_on_first_link",
                                           "running",
                                           "exiting",
                                           "garbage_collection",
                                           "arity",
                                           "return_to",
                                           "silent",
                                           "scheduler_id",
                                           "ports",
                                           "running_ports",
                                           "running_procs"};

bool destroy_session(int64_t number) {
  const bool existed = std::erase_if(sessions(), [number](const auto& session) { return session->number == number; });
  forget_port_flags(number);
  publish_interests();
  return existed;
}

// A session ends with the last copy of its handle.
struct SessionHandle final : Resource {
  explicit SessionHandle(int64_t session_number) : session(session_number) {}
  ~SessionHandle() override {
    // This thread may hold the lock.
    retire([ended = session] {
      const std::lock_guard lock(mutex);
      destroy_session(ended);
    });
  }
  const int64_t session;
};

const SessionHandle* handle_in(Term term) {
  return term.is_tuple_of(2) ? resource_of<SessionHandle>(Tuple(term)[0]) : nullptr;
}

Result create(Context& context, Atom name, Term given, Term options) {
  if (const Term module = tracer_module_to_load(given); !module.is_none()) {
    return load_tracer_then(context, module, "erts_internal"_atom, "trace_session_create"_atom, {name, given, options});
  }
  const std::lock_guard lock(mutex);
  const Term tracer = given.same_word("undefined"_atom) ? Term::nil() : parse_tracer(given);
  if (!options.is_nil() || tracer.is_none()) return badarg();
  static int64_t latest_number = 0;
  Session& session = *sessions().emplace_back(std::make_unique<Session>());
  session.number = ++latest_number;
  session.name = name;
  session.tracer = tracer;
  Heap& heap = context.heap;
  return heap.tuple(make_resource(heap, new SessionHandle(session.number)), weak_reference_to(heap, session));
}

Result destroy(Context& context, Term handle) {
  const std::lock_guard lock(mutex);
  const Session* session = session_of(handle);
  if (session == nullptr) {
    const bool is_weak = handle.is_tuple_of(2) && Tuple(handle)[0].is_atom() && Tuple(handle)[1].is_small();
    return is_weak || handle_in(handle) != nullptr ? Term::boolean(false) : badarg();
  }
  if (session->is_legacy()) return badarg();
  return finish_change(context, Term::boolean(destroy_session(session->number)));
}

// Events are never on their way, so there is nothing to wait for.
Result delivered(Context& context, Term tracee) {
  if (!tracee.is_local_pid() && !tracee.same_word("all"_atom)) return badarg();
  const Term reference = make_reference(context.heap);
  send_message(context.id, context.heap.tuple("trace_delivered"_atom, tracee, reference));
  return reference;
}

constexpr Builtin kBuiltins[] = {
    builtin<create>("erts_internal", "trace_session_create"),
    builtin<destroy>("erts_internal", "trace_session_destroy"),
    builtin<delivered>("erlang", "trace_delivered"),
};
const BuiltinTable table(kBuiltins);

void summarise_patterns(Session& session) {
  session.has_patterns = session.traces_every_process = false;
  const auto add = [&](const Pattern& pattern) {
    session.has_patterns |= !pattern.is_empty();
    session.traces_every_process |= pattern.meta.is_on || pattern.counting == Counting::on;
  };
  add(session.on_load);
  for (const auto& [name, module] : session.modules) {
    for (const auto& [key, pattern] : module.functions) add(pattern);
  }
}

void drop_unused_tracers() {
  std::unordered_set<uint64_t> used{sequential_tracer.load().bits()};
  add_port_tracers(used);
  for (const auto& session : sessions()) {
    used.insert({session->tracer.bits(), session->new_processes.tracer.bits(), session->on_load.meta_tracer.bits()});
    for (const auto& [pid, tracee] : session->tracees) used.insert(tracee.tracer.bits());
    for (const auto& [name, module] : session->modules) {
      for (const auto& [key, pattern] : module.functions) used.insert(pattern.meta_tracer.bits());
    }
  }
  keep_only_tracers(used);
}

}  // namespace

uint32_t flags_named(Term name) {
  if (!name.is_atom()) return 0;
  if (name.same_word("all"_atom)) return (1U << std::size(kFlagNames)) - 1;
  const auto* found = std::ranges::find(kFlagNames, atom_text(name));
  return found == std::end(kFlagNames) ? 0 : 1U << (found - kFlagNames);
}

Term names_of_flags(Heap& heap, uint32_t flags) {
  Term names = Term::nil();
  for (size_t bit = 0; bit < std::size(kFlagNames); ++bit) {
    if ((flags >> bit & 1) != 0) names = heap.cons(intern(kFlagNames[bit]), names);
  }
  return names;
}

Tracee* Session::find_tracee(Term pid) {
  const auto found = tracees.find(pid.bits());
  return found == tracees.end() ? nullptr : &found->second;
}

// The watch comes before the test: a process that is still alive then sees it as it exits, and removes the record.
bool Session::change_flags(Term pid, Term new_tracer, uint32_t cleared, uint32_t set) {
  Tracee& tracee = tracees.try_emplace(pid.bits(), pid).first->second;
  const bool lives = is_alive(pid);
  tracee.flags = (tracee.flags & ~cleared) | set;
  if (set != 0) tracee.tracer = new_tracer;
  if ((tracee.flags & kCall) == 0) tracee.profiled = {};
  if (!lives || tracee.flags == 0) tracees.erase(pid.bits());
  return lives;
}

Tracee* Session::find_live_tracee(Term pid) {
  Tracee* tracee = find_tracee(pid);
  if (tracee == nullptr || is_live_tracer(tracee->tracer, pid)) return tracee;
  tracees.erase(pid.bits());
  return nullptr;
}

Pattern* Session::find_pattern(FunctionName function) {
  const auto module = modules.find(function.module.bits());
  if (module == modules.end()) return nullptr;
  const auto found = module->second.functions.find(function.key());
  return found == module->second.functions.end() ? nullptr : &found->second;
}

std::vector<std::unique_ptr<Session>>& sessions() {
  static auto* const all = [] {
    auto* made = new std::vector<std::unique_ptr<Session>>;
    made->push_back(std::make_unique<Session>());
    return made;
  }();
  return *all;
}

Session* session_numbered(int64_t number) {
  for (const auto& session : sessions()) {
    if (session->number == number) return session.get();
  }
  return nullptr;
}

Session* session_of(Term handle) {
  if (const SessionHandle* strong = handle_in(handle)) return session_numbered(strong->session);
  if (!handle.is_tuple_of(2)) return nullptr;
  const Tuple weak(handle);
  if (weak[0].same_word("legacy"_atom) && weak[1].same_word("default"_atom)) return session_numbered(0);
  Session* session = weak[1].is_small() ? session_numbered(weak[1].as_small()) : nullptr;
  return session != nullptr && !session->is_legacy() && session->name.same_word(weak[0]) ? session : nullptr;
}

Term weak_reference_to(Heap& heap, const Session& session) {
  if (session.is_legacy()) return heap.tuple("legacy"_atom, "default"_atom);
  return heap.tuple(session.name, Term::small(session.number));
}

void publish_interests() {
  static uint32_t published = 0;
  uint32_t interests = 0;
  bool any_pattern = false;
  bool any_receive_spec = false;
  for (const auto& session : sessions()) {
    summarise_patterns(*session);
    any_pattern |= session->has_patterns;
    any_receive_spec |= session->receives.spec != nullptr;
    const Monitoring& monitoring = session->monitoring;
    if (session->traces_every_process || monitoring.long_schedule != 0) interests |= kSlices;
    if (monitoring.long_gc != 0 || monitoring.large_heap != 0) interests |= kCollections;
    if (monitoring.long_queue != 0) interests |= kMessages;
    if (session->new_processes.flags != 0) interests |= kSpawns;
  }
  has_patterns = any_pattern || has_ever_saved_calls();
  wants_remote_senders = any_receive_spec;
  sessions_watch_slices = (interests & kSlices) != 0;
  if (slices_take_turns) interests |= kSlices;
  if (profiles_system) interests |= kSlices | kWakeUps | kSpawns;
  if (accounts_microstates) interests |= kSlices | kCollections;
  if (traces_new_ports()) interests |= kSpawns;
  if (has_module_tracers()) drop_unused_tracers();
  const uint32_t changed = std::exchange(published, interests) ^ interests;
  if (changed == 0) return;
  for (std::atomic<uint32_t>& entry : watch_table) entry ^= changed;
}

// A process finds out how it is traced as its time slice starts.
Result finish_change(Context& context, Term result) {
  retire([caller = context.id, result] { reply_to(caller, result); });
  return await_reply(context);
}

Result load_tracer_then(Context& context, Term tracer_module, Term module, Term function,
                        std::initializer_list<Term> arguments) {
  return context.tail_call("clause_trace"_atom, "load_then"_atom,
                           {tracer_module, module, function, context.heap.list_of(arguments)});
}

bool is_sensitive(Term pid) {
  if (!pid.is_local_pid()) return false;
  const LockedInbox inbox(pid);
  return inbox.exists() && inbox->process->is_sensitive;
}

}  // namespace clause::trace
