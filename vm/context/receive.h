// vm/context/receive.h: what the receive instructions ask of a process. vm/process implements these; none of them may
// collect garbage.
//
// Threads: the one that is running the process.
#pragma once

#include "vm/context/context.h"

namespace clause {

// The message under the cursor, on the process's heap; none() if there is no more; or Context::stop() if a signal
// that had to be handled first killed the process.
Result peek_message(Context& context);

// Moves the cursor on, and charges for it. The caller lets the process be preempted in a long scan.
void skip_message(Context& context);

// For native code, which can do the usual case of those two by itself. While the byte at `has_priority_queue` is zero:
//   peek   the word at `cursor` points to a pointer to the message. Unless that is null or the message is packed, the
//          result is the message's content.
//   skip   the message becomes the cursor, and costs one reduction.
struct MailboxLayout {
  int32_t cursor, has_priority_queue;  // offsets from the Context
  int32_t is_packed, content;          // offsets in a message: of a byte, and of a term
};
const MailboxLayout& mailbox_layout();

// Takes out the message under the cursor and ends the receive: the cursor goes back, and the timer is cancelled.
void remove_message(Context& context);

// Called each time that a receive with `after` runs out of messages. Gives true, having ended the receive, if the time
// is up; false, with the timer running, if the process should wait; or, having ended it, fails with timeout_value.
// Only the first call of a receive looks at the timeout: it may be in an X register, which waiting does not keep.
Result receive_timed_out(Context& context, Term timeout);

// Receive markers let a receive on a fresh reference skip older messages. A marker is an immediate.
Term reserve_marker(Context& context);
void bind_marker(Context& context, Term marker, Term reference);
void use_marker(Context& context, Term reference);
void clear_marker(Context& context, Term reference);

}  // namespace clause
