// vm/trace/tracers.cpp: the table of tracer modules, and the form that an event takes for each kind of tracer.
//
// Threads: the table has a lock of its own, under which nothing else is done.
#include "vm/trace/tracers.h"

#include <map>

#include "vm/builtins/time.h"
#include "vm/code/module.h"
#include "vm/data/compare.h"
#include "vm/data/external_format.h"
#include "vm/data/integers.h"
#include "vm/data/maps.h"
#include "vm/erlang_ports/port.h"
#include "vm/erlang_ports/port_table.h"
#include "vm/process/messages.h"
#include "vm/scheduler/clock.h"
#include "vm/scheduler/system.h"
#include "vm/term/shorthands.h"
#include "vm/trace/sessions.h"

namespace clause::trace {
namespace {

struct Table {
  std::mutex mutex;
  std::map<uint64_t, std::shared_ptr<TracerModule>> modules;  // by the word of the name
  std::map<uint64_t, std::shared_ptr<const Parcel>> tracers;  // {Module, State}, by the word of the number
  int64_t last_number = 0;
};

Table& table() {
  static auto* const the_table = new Table;
  return *the_table;
}

// The table is locked.
std::shared_ptr<TracerModule> current_tracer_module(Term name) {
  const auto found = table().modules.find(name.bits());
  return found != table().modules.end() && found->second->is_current() ? found->second : nullptr;
}

// One tracer's callbacks, which do nothing once its module or its state has gone.
class Callbacks {
public:
  explicit Callbacks(Term tracer) {
    const std::lock_guard lock(table().mutex);
    const auto found = table().tracers.find(tracer.bits());
    if (found == table().tracers.end()) return;
    pair_ = found->second;
    module_ = current_tracer_module(Tuple(pair_->term())[0]);
  }

  Term pair(Heap& heap) const { return pair_ != nullptr ? pair_->copy_to(heap) : Term::nil(); }

  // Each takes the callback whose name has the suffix, if the module has that.
  Term enabled(std::string_view suffix, Term tag, Term tracee) {
    return module_ == nullptr ? "remove"_atom : call("enabled", suffix, {tag, state(), tracee});
  }
  void trace(std::string_view suffix, Term tag, Term tracee, Term subject, Term options) {
    call("trace", suffix, {tag, state(), tracee, subject, options});
  }

  Heap scratch;

private:
  Term state() const { return Tuple(pair_->term())[1]; }
  Term call(std::string_view name, std::string_view suffix, std::initializer_list<Term> arguments) {
    const Term result = module_->call(scratch, intern(std::string(name).append(suffix)), arguments);
    return result.is_none() && !suffix.empty() ? call(name, "", arguments) : result;
  }

  std::shared_ptr<const Parcel> pair_;
  std::shared_ptr<TracerModule> module_;
};

std::string_view suffix_for(uint32_t kind, Term tracee) {
  if ((kind & kCall) != 0) return "_call";
  if ((kind & kSend) != 0) return "_send";
  if ((kind & kReceive) != 0) return "_receive";
  if ((kind & kGarbageCollection) != 0) return "_garbage_collection";
  if ((kind & (kProcs | kPorts)) != 0) return tracee.is_local_port() ? "_ports" : "_procs";
  return tracee.is_local_port() ? "_running_ports" : "_running_procs";
}

// A module takes its own timestamps, and is only told which kind is wanted.
Term options_for(Heap& heap, uint32_t flags, const Event& event) {
  Term options = empty_map(heap);
  const auto add = [&](Term key, Term value) {
    if (!value.is_none()) options = map_put(heap, options, key, value);
  };
  add("extra"_atom, event.extra);
  add("match_spec_result"_atom, event.match_result);
  if ((flags & kSchedulerId) != 0) add("scheduler_id"_atom, natural(current_scheduler()));
  if ((flags & kMonotonicTimestamp) != 0) add("timestamp"_atom, "monotonic"_atom);
  if ((flags & kStrictTimestamp) != 0) add("timestamp"_atom, "strict_monotonic"_atom);
  if ((flags & kTimestamp) != 0) add("timestamp"_atom, "timestamp"_atom);
  return options;
}

void call_tracer(Subscription to, Term tracee, uint32_t kind, const Event& event) {
  Callbacks callbacks(to.tracer);
  const std::string_view suffix = suffix_for(kind, tracee);
  // The end of a call is wanted if the call is.
  const Term question = (kind & kCall) != 0 && !event.tag.same_word("return_to"_atom) ? "call"_atom : event.tag;
  if (!callbacks.enabled(suffix, question, tracee).same_word("trace"_atom)) return;
  callbacks.trace(suffix, event.tag, tracee, event.subject, options_for(callbacks.scratch, to.flags, event));
}

}  // namespace

void offer_tracer_module(Term name, std::shared_ptr<TracerModule> module) {
  const std::lock_guard lock(table().mutex);
  std::swap(table().modules[name.bits()], module);
}

void withdraw_tracer_module(Term name, const TracerModule* module) {
  const std::lock_guard lock(table().mutex);
  const auto found = table().modules.find(name.bits());
  if (found != table().modules.end() && found->second.get() == module) table().modules.erase(found);
}

Term parse_tracer(Term given) {
  if (is_tagged_pair(given, "erl_tracer"_atom) && !Tuple(given)[1].is_tuple()) given = Tuple(given)[1];
  if (given.is_local_pid() || given.is_local_port()) return given;
  if (!given.is_tuple_of(2)) return Term::none();
  auto pair = std::make_shared<const Parcel>(given);
  const std::lock_guard lock(table().mutex);
  if (current_tracer_module(Tuple(given)[0]) == nullptr) return Term::none();
  for (const auto& [word, known] : table().tracers) {
    if (same(known->term(), given)) return Term::from_bits(word);
  }
  const Term number = Term::small(++table().last_number);
  table().tracers.emplace(number.bits(), std::move(pair));
  return number;
}

Term tracer_in_option(Heap& heap, Term option, Term name) {
  if (is_tagged_tuple(option, name, 3)) return parse_tracer(heap.tuple(Tuple(option)[1], Tuple(option)[2]));
  return is_tagged_pair(option, name) ? parse_tracer(Tuple(option)[1]) : Term::none();
}

Term describe_tracer(Heap& heap, Term tracer) { return tracer.is_small() ? Callbacks(tracer).pair(heap) : tracer; }

Term tracer_module_to_load(Term given) {
  Term module = given.is_tuple_of(2) ? Tuple(given)[0] : Term::none();
  for (; given.is_cons(); given = given.tail()) {
    if (given.head().is_tuple_of(3)) module = Tuple(given.head())[1];
  }
  const bool is_missing = module.is_atom() && !module.same_word("erl_tracer"_atom) && current_module(module) == nullptr;
  return is_missing ? module : Term::none();
}

bool has_module_tracers() {
  const std::lock_guard lock(table().mutex);
  return !table().tracers.empty();
}

void keep_only_tracers(const std::unordered_set<uint64_t>& used) {
  const std::lock_guard lock(table().mutex);
  std::erase_if(table().tracers, [&](const auto& entry) { return !used.contains(entry.first); });
}

bool is_live_tracer(Term tracer, Term tracee) {
  if (tracer.is_local_pid()) return is_alive(tracer);
  if (!tracer.is_small()) return tracer.is_local_port() && LockedPort(tracer);
  if (tracee.is_none()) tracee = "undefined"_atom;
  return !Callbacks(tracer).enabled("", "trace_status"_atom, tracee).same_word("remove"_atom);
}

void send_event(Subscription to, Term tracee, uint32_t kind, const Event& event) {
  if (to.tracer.same_word(tracee)) return;  // as in OTP, or each event could cause another
  if (is_sensitive(tracee)) return;
  if (to.tracer.is_small()) return call_tracer(to, tracee, kind, event);
  Heap scratch;
  const Term timestamp = timestamp_for(scratch, to.flags);
  const Term scheduler = (to.flags & kSchedulerId) != 0 ? natural(current_scheduler()) : Term::none();
  std::vector<Term> elements{timestamp.is_none() ? "trace"_atom : "trace_ts"_atom,
                             tracee,
                             event.tag,
                             event.subject,
                             event.extra,
                             event.match_result,
                             scheduler,
                             timestamp};
  std::erase_if(elements, [](Term part) { return part.is_none(); });
  send_to_tracer(to.tracer, scratch.tuple_of(elements));
}

void send_sequential_event(Subscription to, Term label, Term event) {
  Callbacks callbacks(to.tracer);
  Heap& heap = callbacks.scratch;
  if (!to.tracer.is_small()) {
    const Term parts[] = {"seq_trace"_atom, label, event, timestamp_for(heap, to.flags)};
    send_to_tracer(to.tracer, heap.tuple_of({parts, parts[3].is_none() ? 3U : 4U}));
  } else if (callbacks.enabled("", "seq_trace"_atom, "undefined"_atom).same_word("trace"_atom)) {
    callbacks.trace("", "seq_trace"_atom, label, event, options_for(heap, to.flags, {"seq_trace"_atom, event}));
  }
}

void send_to_tracer(Term tracer, Term message) {
  if (tracer.is_local_pid()) {
    send_message(tracer, message);
    return;
  }
  std::vector<uint8_t> bytes;
  if (!tracer.is_local_port() || !encode_external(bytes, message)) return;
  // Past the port's queue limit too: a traced process cannot be made to wait, and no event may be lost.
  const LockedPort port(tracer);
  if (port && port->driver().write({reinterpret_cast<const char*>(bytes.data()), bytes.size()}) != 0) {
    port->close("eio"_atom);
  }
}

Term timestamp_for(Heap& heap, uint32_t flags) {
  if ((flags & kTimestamp) != 0) return timestamp_of(heap, unique_microseconds());
  if ((flags & (kStrictTimestamp | kMonotonicTimestamp)) == 0) return Term::none();
  const Term time = make_integer(heap, monotonic_time());
  return (flags & kStrictTimestamp) != 0 ? heap.tuple(time, next_unique_integer()) : time;
}

}  // namespace clause::trace
