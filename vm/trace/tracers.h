// vm/trace/tracers.h: who gets events: a process, a port, or a tracer module with its state.
//
// A module and its state go by a small integer, so that every tracer is an immediate.
// Threads: any. None of this needs the lock of sessions.h.
#pragma once

#include <memory>
#include <span>
#include <unordered_set>

#include "vm/context/context.h"

namespace clause::trace {

// Where events go, and which are wanted.
struct Subscription {
  Term tracer = Term::nil();
  uint32_t flags = 0;
};

// A module whose NIFs have the behaviour erl_tracer. vm/nif provides them.
class TracerModule {
public:
  virtual ~TracerModule() = default;
  virtual bool is_current() const = 0;
  // Gives none() if the module has no such NIF.
  virtual Term call(Heap& heap, Term function, std::span<const Term> arguments) = 0;
};

void offer_tracer_module(Term name, std::shared_ptr<TracerModule> module);
void withdraw_tracer_module(Term name, const TracerModule* module);

// From a pid, a port or {Module, State}. Gives none() for anything else, or if the module is no tracer.
Term parse_tracer(Term given);
// The same, from {Name, Tracer} or {Name, Module, State}.
Term tracer_in_option(Heap& heap, Term option, Term name);
// What trace_info shows.
Term describe_tracer(Heap& heap, Term tracer);
// The module that a tracer, or a list of options, names and that has yet to be loaded; or none().
Term tracer_module_to_load(Term given);
bool has_module_tracers();
// Drops the state of each tracer module but these.
void keep_only_tracers(const std::unordered_set<uint64_t>& used);

bool is_live_tracer(Term tracer, Term tracee = Term::none());

// A part that is none() is left out.
struct Event {
  Term tag;
  Term subject;
  Term extra = Term::none();
  Term match_result = Term::none();
};

// {trace, Tracee, Part...}, with what the flags add. `kind` is the flag that has asked for the event.
void send_event(Subscription to, Term tracee, uint32_t kind, const Event& event);
void send_sequential_event(Subscription to, Term label, Term event);
// For a tracer that is no module.
void send_to_tracer(Term tracer, Term message);
// None if the flags ask for no timestamp.
Term timestamp_for(Heap& heap, uint32_t flags);

}  // namespace clause::trace
