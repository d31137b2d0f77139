// vm/distribution/control_message.h: checks what a signal from another node says, and brings each operation's several
// forms to one. The input is never trusted.
//
// Threads: any that may read the terms.
#pragma once

#include <optional>

#include "vm/distribution/protocol.h"
#include "vm/term/objects.h"

namespace clause::distribution {

struct Arrival {
  // The plainest form: every message is a `send`, whether it is for a pid, a name or an alias.
  Operation operation;
  Term from = Term::nil();  // a pid, unless the form has none
  Term to = Term::nil();
  Term identifier = Term::none();  // of a monitor, a spawn request or an unlink
  Term content = Term::none();     // a message, a reason, a spawn's arguments or its result
  Term token = Term::nil();
  int64_t flags = 0;
  Term control = Term::none();
};

// The payload is none() if there is none. Gives nothing if the signal is not valid.
std::optional<Arrival> parse_signal(Term control, Term payload);

}  // namespace clause::distribution
