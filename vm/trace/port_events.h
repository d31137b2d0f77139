// vm/trace/port_events.h: which ports each session traces.
//
// A port reports with its own lock held, and so cannot take that of sessions.h. Hence these flags are kept apart.
// Threads: any.
#pragma once

#include "vm/trace/sessions.h"

namespace clause::trace {

// In these two, the atom new_ports stands for the ports that have yet to be opened.
Subscription port_subscription(const Session& session, Term port);
// Gives false if the port is closed, or is to be traced and has another tracer.
bool change_port_flags(const Session& session, Term port, bool turns_on, Subscription wanted);

// A port has no process on which to run a specification, so it only heeds whether each filter is on.
void apply_filters_to_ports(const Session& session);
void forget_port_flags(int64_t session);
bool traces_new_ports();
void add_port_tracers(std::unordered_set<uint64_t>& tracers);

}  // namespace clause::trace
