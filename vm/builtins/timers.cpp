// vm/builtins/timers.cpp: send_after, start_timer, read_timer and cancel_timer.
//
// Threads: the one that is running the caller.
#include "vm/process/timers.h"

#include "vm/code/services.h"
#include "vm/context/builtin.h"
#include "vm/memory/references.h"
#include "vm/process/messages.h"
#include "vm/process/names.h"
#include "vm/scheduler/clock.h"

namespace clause {
namespace {

using AnyReference = Checked<&Term::is_reference>;

// Deadlines are nanoseconds in 63 bits: some 292 years.
constexpr int64_t kLastMillisecond = kNever / kNanosecondsPerMillisecond - 1;

struct Flag {
  Term name;
  bool* value;
};

// The options are {Name, Boolean}.
bool parse_flags(Term list, std::initializer_list<Flag> flags) {
  for (; list.is_cons(); list = list.tail()) {
    if (!list.head().is_tuple_of(2)) return false;
    const Tuple option(list.head());
    const Flag* flag = flags.begin();
    while (flag != flags.end() && !flag->name.same_word(option[0])) ++flag;
    if (flag == flags.end() || !option[1].is_boolean()) return false;
    *flag->value = option[1].is_true();
  }
  return list.is_nil();
}

std::optional<int64_t> deadline_of(Term time, bool absolute) {
  const int64_t start = absolute ? 0 : monotonic_time();
  if (!time.is_small() || time.as_small() > kLastMillisecond - start / kNanosecondsPerMillisecond) return std::nullopt;
  if (time.as_small() < (absolute ? -kLastMillisecond : 0)) return std::nullopt;
  return start + std::max<int64_t>(time.as_small(), 0) * kNanosecondsPerMillisecond;
}

template <bool WrapsMessage>
Result start_with_options(Context& context, Term time, Term destination, Term message, Term options) {
  bool absolute = false;
  if (!parse_flags(options, {{"abs"_atom, &absolute}})) return context.bad_option();
  const auto deadline = deadline_of(time, absolute);
  if (!deadline) return context.error_with_cause("badarg"_atom, "time"_atom);
  if (!destination.is_local_pid() && !destination.is_atom()) return badarg();
  // Nobody could wait for a service to start when the timer fires.
  if (is_service_name(destination) && find_name(destination).is_none()) {
    return start_service_then(context, destination, WrapsMessage ? "start_timer"_atom : "send_after"_atom,
                              context.heap.list(time, destination, message, options));
  }
  const Term reference = make_reference(context.heap);
  start_timer(context, reference_number(reference), *deadline, destination,
              WrapsMessage ? context.heap.tuple("timeout"_atom, reference, message) : message);
  return reference;
}

template <bool WrapsMessage>
Result start(Context& context, Term time, Term destination, Term message) {
  return start_with_options<WrapsMessage>(context, time, destination, message, Term::nil());
}

// In milliseconds, or false.
Term time_left(Term reference, std::optional<int64_t> (*find_deadline)(Term number)) {
  const auto deadline = reference.is_local_reference() ? find_deadline(reference_number(reference)) : std::nullopt;
  if (!deadline) return Term::boolean(false);
  const int64_t left = std::max<int64_t>(*deadline - monotonic_time(), 0);
  return Term::small((left + kNanosecondsPerMillisecond - 1) / kNanosecondsPerMillisecond);
}

Result answer_by_message(Context& context, Term tag, Term reference, Term result) {
  send_message(context.id, context.heap.tuple(tag, reference, result));
  return "ok"_atom;
}

Result cancel(Context& /*context*/, AnyReference reference) { return time_left(reference, cancel_timer); }

Result cancel_with_options(Context& context, AnyReference reference, Term options) {
  bool asynchronous = false;
  bool info = true;
  if (!parse_flags(options, {{"async"_atom, &asynchronous}, {"info"_atom, &info}})) return badarg();
  const Term left = time_left(reference, cancel_timer);
  if (!info) return "ok"_atom;
  return asynchronous ? answer_by_message(context, "cancel_timer"_atom, reference, left) : left;
}

Result read(Context& /*context*/, AnyReference reference) { return time_left(reference, read_timer); }

Result read_with_options(Context& context, AnyReference reference, Term options) {
  bool asynchronous = false;
  if (!parse_flags(options, {{"async"_atom, &asynchronous}})) return badarg();
  const Term left = time_left(reference, read_timer);
  return asynchronous ? answer_by_message(context, "read_timer"_atom, reference, left) : left;
}

constexpr Builtin kBuiltins[] = {
    builtin<start<false>>("erlang", "send_after"), builtin<start_with_options<false>>("erlang", "send_after"),
    builtin<start<true>>("erlang", "start_timer"), builtin<start_with_options<true>>("erlang", "start_timer"),
    builtin<cancel>("erlang", "cancel_timer"),     builtin<cancel_with_options>("erlang", "cancel_timer"),
    builtin<read>("erlang", "read_timer"),         builtin<read_with_options>("erlang", "read_timer"),
};
const BuiltinTable table(kBuiltins);

}  // namespace
}  // namespace clause
