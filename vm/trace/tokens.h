// vm/trace/tokens.h: the tokens of sequential tracing, which pass from process to process with messages.
//
// Threads: needs the lock of sessions.h.
#pragma once

#include "vm/trace/sessions.h"

namespace clause::trace {

// As seq_trace:get_token/0 gives it.
Term describe_token(Heap& heap, Term pid);
// Gives the old value.
Result set_token_component(Context& context, Term component, Term value);

void token_sent(Term sender, Term destination, Term message);
// The process takes the token of the message under its cursor, or else loses its own.
void token_received(Context& context);
void token_inherited(Term parent, Term child);
void forget_tokens(Term pid);

}  // namespace clause::trace
