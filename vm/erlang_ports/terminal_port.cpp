// vm/erlang_ports/terminal_port.cpp: the port, and the builtins of clause_terminal_port.
//
// Threads: see port.h.
#include "vm/erlang_ports/terminal_port.h"

#include "vm/context/builtin.h"
#include "vm/data/bitstrings.h"
#include "vm/data/lists.h"
#include "vm/process/messages.h"
#include "vm/process/port_signals.h"
#include "vm/scheduler/seeded.h"

namespace clause {

Term TerminalPort::describe(Heap& heap) const { return string_from_bytes(heap, kTerminalDriver); }

int TerminalPort::write(std::string_view command) {
  Heap scratch;
  send_message(server_, scratch.tuple(id(), "command"_atom, make_binary(scratch, command)));
  return 0;
}

void TerminalPort::close(ports::QueuedOutput /*queued*/, std::function<void()> done) {
  Heap scratch;
  send_message(server_, scratch.tuple(id(), "closed"_atom));
  if (done) done();
}

namespace {

Result open_to(Context& context, LocalPid server) {
  const Term id = Port::create<TerminalPort>(server)->open_for(context.id);
  link_to_port(context, id);
  return id;
}

Result is_seeded(Context& /*context*/) { return Term::boolean(run_is_seeded); }

constexpr Builtin kBuiltins[] = {
    builtin<open_to>("clause_terminal_port", "open_to"),
    builtin<is_seeded>("clause_terminal_port", "is_seeded"),
};
const BuiltinTable table(kBuiltins);

}  // namespace
}  // namespace clause
