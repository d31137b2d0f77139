// vm/process/attempt.cpp: kills a process for the VM's own sake, and says why.
//
// Threads: see the header.
#include "vm/process/attempt.h"

#include "vm/data/print.h"
#include "vm/process/process.h"
#include "vm/support/log.h"
#include "vm/support/machine_resources.h"

namespace clause {
namespace {

void log_kill(Term pid, std::string_view reason) {
  Term name = Term::none();
  if (const LockedInbox inbox(pid); inbox.exists()) name = inbox->name;
  log_warning("killed " + format_term(pid) + (name.is_none() ? "" : " (" + format_term(name) + ")") +
              " to stay within --max-memory " + in_megabytes(memory_limit()) + ": " + std::string(reason));
}

}  // namespace

void kill_for(Process& process, std::string_view reason) {
  log_kill(process.id, reason);
  process.kill("killed"_atom);
}

void kill_for(Term pid, std::string_view reason) {
  log_kill(pid, reason);
  send_kill(pid);
}

void send_kill(Term pid) { post(pid, Signal::create(Signal::Kind::exit, pid, Term::nil(), "kill"_atom)); }

}  // namespace clause
