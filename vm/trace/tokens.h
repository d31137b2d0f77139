// vm/trace/tokens.h: the tokens of sequential tracing, which pass from process to process with signals.
//
// Threads: any. Tokens have a lock of their own, since a connection to another node delivers them under its locks.
#pragma once

#include "vm/memory/parcel.h"
#include "vm/trace/sessions.h"

namespace clause::trace {

bool is_token_component(Term name);
// Gives the old value.
Result set_token_component(Context& context, Term component, Term value);
void reset_tokens();
// Where the events go, or false.
inline constinit std::atomic<Term> sequential_tracer{Term::boolean(false)};

void token_sent(Term sender, Term destination, Term message);
// Gives the sender of a message from another node, if that was noted; or none().
Term message_queued(Heap& heap, Term receiver, const Signal& message, bool is_from_port);
// The process takes the token of the message under its cursor, or else loses its own.
void token_received(Context& context);

void token_inherited(Context& parent, Term child, const Spawn& spawn);

// Whether some session's filter of received messages may ask who sent them.
inline constinit std::atomic<bool> wants_remote_senders{false};

}  // namespace clause::trace
