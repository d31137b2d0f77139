// vm/trace/specs.h: match specifications for tracing, and the actions that their bodies may take.
//
// Threads: needs the lock of sessions.h.
#pragma once

#include "vm/trace/sessions.h"

namespace clause::trace {

// What an event's specification decided.
struct Match {
  bool is_wanted() const { return matched && !message.is_false(); }
  // What to add to the event, or none(). Valid until the next collection or change of the filter.
  Term extra() const { return message.is_boolean() ? Term::none() : message; }

  bool matched = false;
  Term message = Term::boolean(true);
  bool traces_return = false;
  bool traces_exception = false;
};

enum class Filtered : uint8_t { calls, sends, receives };

// From true, false or a specification; empty for anything else.
std::optional<Filter> parse_filter(Term source, Filtered events);
// Whether it is too long to be run for every event, under the lock that all traced processes share.
bool is_too_long(const Filter& filter);
// A copy of its specification, or `plain` if it has none.
Term describe_filter(Heap& heap, const Filter& filter, Term plain);
// Actions may change the session's tracees, so no pointer to one is valid afterwards.
Match run_filter(Context& context, Session& session, const Filter& filter, Term arguments);

// The {Module, Name, Arity} of the innermost frame, or `otherwise`. Needs no lock.
Term current_function(Context& context, Heap& heap, Term otherwise);

inline constinit uint32_t control_word = 0;
// Gives the old value, or none() for a bad one.
Term swap_control_word(Term value);

}  // namespace clause::trace
