// vm/process/messages.h: sending to a process, and making one wait for something other than a message.
//
// Threads: any, scheduler or not, except that a function with a Context is for that process's own builtins. None of
// these runs the receiver's code or any callback, so the caller may hold locks.
#pragma once

#include "vm/context/context.h"

namespace clause {

// Copies the message, which may be on any heap, a scratch one too. It is in the queue on return. Gives false if there
// is no such process.
bool send_message(Term pid, Term message);

// Whether the process exists and has not begun to exit. It does not wait for exit signals that are on their way.
bool is_alive(Term pid);

// erlang:send/2: to a pid, a port, a name, {Name, Node} or an alias. The result may be any action.
Result send(Context& sender, Term destination, Term message);

// A builtin returns this to wait for the one reply_to() that somebody owes it; the reply becomes its result. Meanwhile
// the process can be inspected or killed, and its mailbox is left alone. The reply may come before this call.
Result await_reply(Context& context);
// The same, but the builtin's result is that of Module:Function(Reply, State).
Result await_reply_then_call(Context& context, Term module, Term function, Term state);
// The same, but it is that of a continuation (vm/context/yielding.h), which is given the state and calls take_reply().
Result await_reply_then_continue(Context& context, const Callable& continuation, Term state);
Term take_reply(Context& context);
bool reply_to(Term pid, Term reply);

// A builtin returns this to be `suspended` until resume_sender(), and then to make the call, usually to itself. A
// resume that comes early is kept, so the call may be made with no cause and must check again.
Result suspend_sender(Context& context, Term module, Term function, std::initializer_list<Term> arguments);
void resume_sender(Term pid);

}  // namespace clause
