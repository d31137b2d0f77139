// vm/erlang_ports/signal_target.cpp: what a port does with each signal that a process can send it.
//
// Threads: the sender's, under the port's lock.
#include "vm/erlang_ports/signal_target.h"

#include "vm/context/trace_hooks.h"
#include "vm/erlang_ports/port.h"
#include "vm/erlang_ports/port_table.h"
#include "vm/erlang_ports/port_terms.h"
#include "vm/process/messages.h"
#include "vm/process/port_signals.h"

namespace clause {
namespace {

enum class Request : uint8_t { done, busy, malformed };

void acknowledge(Term port, Term pid, Term answer) {
  Heap scratch;
  send_message(pid, scratch.tuple(port, answer));
}

// The pid inside the request is what is checked, whoever sent it.
Request serve_request(Port& port, Term sender, Term message) {
  const Term owner = port.owner();
  if (!is_tagged_pair(message, owner)) return Request::malformed;
  const Term request = Tuple(message)[1];
  if (trace::watches(port.id()) && !is_tagged_pair(request, "command"_atom)) {
    trace::port_received(port.id(), owner, request);
  }

  if (request.same_word("close"_atom)) {
    port.close("normal"_atom, [id = port.id(), owner] { acknowledge(id, owner, "closed"_atom); });
    return Request::done;
  }
  if (is_tagged_pair(request, "connect"_atom) && Tuple(request)[1].is_local_pid()) {
    port.set_owner(Tuple(request)[1]);
    acknowledge(port.id(), owner, "connected"_atom);
    return Request::done;
  }
  if (!is_tagged_pair(request, "command"_atom)) return Request::malformed;
  const CommandBytes bytes{Tuple(request)[1]};
  if (!bytes.valid()) return Request::malformed;
  return port.command(bytes.view(), sender) ? Request::done : Request::busy;
}

class Ports final : public SignalTarget {
public:
  bool link(Term id, Term pid) override {
    const LockedPort port(id);
    if (port) port->link(pid);
    return static_cast<bool>(port);
  }

  void unlink(Term id, Term pid) override {
    if (const LockedPort port{id}) port->unlink(pid);
  }

  bool monitor(Term id, Term watcher, Term number) override {
    const LockedPort port(id);
    if (port) port->monitor({watcher, number});
    return static_cast<bool>(port);
  }

  void demonitor(Term id, Term /*watcher*/, Term number) override {
    if (const LockedPort port{id}) port->demonitor(number);
  }

  void exit(Term id, Term /*from*/, Term reason) override {
    if (const LockedPort port{id}) port->close(reason);
  }

  void linked_process_exited(Term id, Term pid, Term reason) override {
    const LockedPort port(id);
    if (!port || !port->unlink(pid)) return;
    if (pid.same_word(port->owner()) || !reason.same_word("normal"_atom)) port->close(reason);
  }

  bool send(Term id, Term sender, Term message) override {
    const LockedPort port(id);
    if (!port) return true;
    const Request outcome = serve_request(*port, sender, message);
    if (outcome == Request::malformed) send_exit_from_port(id, port->owner(), "badsig"_atom);
    return outcome != Request::busy;
  }

  bool register_name(Term id, Term name) override {
    const LockedPort port(id);
    return port && port->register_name(name);
  }

  bool unregister_name(Term id, Term name) override {
    const LockedPort port(id);
    if (!port || !port->registered_name().same_word(name)) return false;
    port->unregister_name();
    return true;
  }
};

}  // namespace

void install_port_signal_target() {
  static Ports ports;
  set_port_signal_target(ports);
}

}  // namespace clause
