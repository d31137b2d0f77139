// vm/trace/monitoring.cpp: system_monitor and trace:system/3, and the checks of their limits.
//
// Threads: as sessions.h says.
#include "vm/trace/monitoring.h"

#include "vm/data/lists.h"
#include "vm/process/names.h"
#include "vm/process/process.h"
#include "vm/scheduler/clock.h"
#include "vm/scheduler/epochs.h"
#include "vm/term/shorthands.h"
#include "vm/trace/specs.h"

namespace clause::trace {
namespace {

constinit std::atomic<bool> has_monitored_ports{false};  // ever

void report(const Monitoring& monitoring, Term pid, Term event, Term detail) {
  Heap scratch;
  if (monitoring.receiver.same_word(pid)) return;
  send_to_tracer(monitoring.receiver, scratch.tuple("monitor"_atom, pid, event, detail));
}

bool is_over(int64_t nanoseconds, int64_t limit_in_milliseconds) {
  return limit_in_milliseconds != 0 && nanoseconds / kNanosecondsPerMillisecond >= limit_in_milliseconds;
}

// As process_info does, this counts a minimum size that has not been needed yet.
size_t nursery_words(Context& context) {
  return std::max(context.heap.nursery_capacity(), Process::of(context).settings().min_heap_size);
}

size_t old_block_words(const Context& context) { return context.heap.capacity() - context.heap.nursery_capacity(); }

Term timeout_item(Heap& heap, int64_t nanoseconds) {
  return heap.tuple("timeout"_atom, Term::small(nanoseconds / kNanosecondsPerMillisecond));
}

bool set_limit(int64_t& limit, Term value) {
  if (!value.is_false() && !Natural::accepts(value)) return false;
  limit = value.is_false() ? 0 : std::max<int64_t>(value.as_small(), 1);
  return true;
}

bool set_queue_limits(Monitoring& monitoring, Term value) {
  monitoring.long_queues.clear();
  if (value.is_false()) return set_limit(monitoring.long_queue, value);
  if (!value.is_tuple_of(2) || !Natural::accepts(Tuple(value)[0]) || !Natural::accepts(Tuple(value)[1])) return false;
  monitoring.short_queue = Tuple(value)[0].as_small();
  monitoring.long_queue = Tuple(value)[1].as_small();
  return monitoring.short_queue < monitoring.long_queue;
}

bool set_option(Monitoring& monitoring, Term option) {
  const Term name = option.is_tuple_of(2) ? Tuple(option)[0] : option;
  const Term value = option.is_tuple_of(2) ? Tuple(option)[1] : Term::boolean(true);
  if (name.same_word("long_gc"_atom)) return set_limit(monitoring.long_gc, value);
  if (name.same_word("long_schedule"_atom)) return set_limit(monitoring.long_schedule, value);
  if (name.same_word("large_heap"_atom)) return set_limit(monitoring.large_heap, value);
  if (name.same_word("long_message_queue"_atom)) return set_queue_limits(monitoring, value);
  if (!name.same_word("busy_port"_atom) && !name.same_word("busy_dist_port"_atom)) return false;
  (name.same_word("busy_port"_atom) ? monitoring.busy_port : monitoring.busy_dist_port) = value.is_true();
  return value.is_boolean();
}

// Changes nothing if an option is bad.
bool set_monitoring(Session& session, Monitoring monitoring, ListElements options) {
  for (const Term option : options) {
    if (!set_option(monitoring, option)) return false;
  }
  if (monitoring.busy_port) has_monitored_ports = true;
  session.monitoring = std::move(monitoring);
  publish_interests();
  return true;
}

Term legacy_settings(Heap& heap) {
  const Monitoring& monitoring = sessions().front()->monitoring;
  const Term options = describe_monitoring(heap, monitoring);
  return options.is_nil() || !is_live_tracer(monitoring.receiver) ? "undefined"_atom
                                                                  : heap.tuple(monitoring.receiver, options);
}

Result get(Context& context) {
  const std::lock_guard lock(mutex);
  return legacy_settings(context.heap);
}

Result set(Context& context, Term receiver, ListElements options) {
  const std::lock_guard lock(mutex);
  const Term old = legacy_settings(context.heap);
  Session& session = *sessions().front();
  if (receiver.same_word("undefined"_atom)) {
    set_monitoring(session, {}, ListElements(Term::nil()));
    return old;
  }
  return receiver.is_local_pid() && set_monitoring(session, {.receiver = receiver}, options) ? old : badarg();
}

Result restore(Context& context, Term settings) {
  if (settings.same_word("undefined"_atom)) return set(context, settings, ListElements(Term::nil()));
  if (!settings.is_tuple_of(2) || !ListElements::accepts(Tuple(settings)[1])) return badarg();
  return set(context, Tuple(settings)[0], ListElements(Tuple(settings)[1]));
}

Result get_of_session(Context& context, Term handle) {
  return handle.same_word("legacy"_atom) ? get(context) : badarg();
}

Result set_in_session(Context& context, Term handle, Term receiver, ListElements options) {
  if (handle.same_word("legacy"_atom)) return set(context, receiver, options);
  const std::lock_guard lock(mutex);
  Session* session = session_of(handle);
  if (session == nullptr || !session->tracer.is_local_pid()) return badarg();
  session->monitoring.receiver = session->tracer;
  return set_monitoring(*session, session->monitoring, options) ? "ok"_atom : badarg();
}

constexpr Builtin kBuiltins[] = {
    builtin<get>("erlang", "system_monitor"),
    builtin<restore>("erlang", "system_monitor"),
    builtin<set>("erlang", "system_monitor"),
    builtin<get_of_session>("erts_internal", "system_monitor"),
    builtin<set_in_session>("erts_internal", "system_monitor"),
};
const BuiltinTable table(kBuiltins);

}  // namespace

Term heap_sizes(Heap& heap, Context& context, Term tail) {
  const Heap& own = context.heap;
  const std::pair<Term, size_t> sizes[] = {{"heap_size"_atom, own.young_words()},
                                           {"old_heap_size"_atom, own.old_words()},
                                           {"stack_size"_atom, context.stack.used()},
                                           {"mbuf_size"_atom, 0},
                                           {"heap_block_size"_atom, nursery_words(context)},
                                           {"old_heap_block_size"_atom, old_block_words(context)}};
  for (const auto& [name, words] : sizes) tail = heap.cons(heap.tuple(name, natural(words)), tail);
  return tail;
}

void monitor_collection(Context& context, int64_t time) {
  Heap scratch;
  for (const auto& session : sessions()) {
    const Monitoring& monitoring = session->monitoring;
    if (is_over(time, monitoring.long_gc)) {
      const Term facts = scratch.cons(timeout_item(scratch, time), heap_sizes(scratch, context));
      report(monitoring, context.id, "long_gc"_atom, facts);
    }
    if (monitoring.large_heap != 0 &&
        nursery_words(context) + old_block_words(context) >= static_cast<size_t>(monitoring.large_heap)) {
      report(monitoring, context.id, "large_heap"_atom, heap_sizes(scratch, context));
    }
  }
}

void monitor_time_slice(Context& context, int64_t time, Term first_function) {
  for (const auto& session : sessions()) {
    if (!is_over(time, session->monitoring.long_schedule)) continue;
    Heap scratch;
    const Term last_function = current_function(context, scratch, "undefined"_atom);
    report(session->monitoring, context.id, "long_schedule"_atom,
           scratch.list(timeout_item(scratch, time), scratch.tuple("in"_atom, first_function),
                        scratch.tuple("out"_atom, last_function)));
  }
}

void monitor_queue(Term pid, size_t length) {
  for (const auto& session : sessions()) {
    Monitoring& monitoring = session->monitoring;
    if (monitoring.long_queue == 0) continue;
    const bool is_long = length >= static_cast<size_t>(monitoring.long_queue);
    const bool is_short = length <= static_cast<size_t>(monitoring.short_queue);
    if (is_long ? monitoring.long_queues.insert(pid.bits()).second
                : is_short && monitoring.long_queues.erase(pid.bits()) != 0) {
      report(monitoring, pid, "long_message_queue"_atom, Term::boolean(is_long));
    }
  }
}

void port_is_busy(Term pid, Term port) {
  if (port.is_atom()) port = find_name(port);
  if (!port.is_local_port() || !has_monitored_ports) return;
  // The caller may hold the port's lock, under which ours must not be taken.
  retire([pid, port] {
    const std::lock_guard lock(mutex);
    for (const auto& session : sessions()) {
      if (session->monitoring.busy_port) report(session->monitoring, pid, "busy_port"_atom, port);
    }
  });
}

void connection_is_busy(Term pid, Term controller) {
  const std::lock_guard lock(mutex);
  for (const auto& session : sessions()) {
    if (session->monitoring.busy_dist_port) report(session->monitoring, pid, "busy_dist_port"_atom, controller);
  }
}

Term describe_monitoring(Heap& heap, const Monitoring& monitoring) {
  ListBuilder options(heap);
  const auto add_limit = [&](Term name, int64_t limit) {
    if (limit != 0) options.push(heap.tuple(name, Term::small(limit)));
  };
  if (monitoring.busy_dist_port) options.push("busy_dist_port"_atom);
  if (monitoring.busy_port) options.push("busy_port"_atom);
  add_limit("large_heap"_atom, monitoring.large_heap);
  add_limit("long_schedule"_atom, monitoring.long_schedule);
  if (monitoring.long_queue != 0) {
    const Term limits = heap.tuple(Term::small(monitoring.short_queue), Term::small(monitoring.long_queue));
    options.push(heap.tuple("long_message_queue"_atom, limits));
  }
  add_limit("long_gc"_atom, monitoring.long_gc);
  return options.finish();
}

}  // namespace clause::trace
