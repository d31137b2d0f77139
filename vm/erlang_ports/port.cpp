// vm/erlang_ports/port.cpp: opening and closing a port, its ties to processes, and its task.
//
// Threads: whichever holds the port's lock; the task takes it itself.
#include "vm/erlang_ports/port.h"

#include <algorithm>

#include "vm/context/process_hooks.h"
#include "vm/context/trace_hooks.h"
#include "vm/data/bitstrings.h"
#include "vm/data/lists.h"
#include "vm/data/posix_error.h"
#include "vm/erlang_ports/port_table.h"
#include "vm/erlang_ports/traffic.h"
#include "vm/process/inbox.h"
#include "vm/process/messages.h"
#include "vm/process/names.h"
#include "vm/process/port_signals.h"
#include "vm/term/atom_limit.h"
#include "vm/term/utf8.h"

namespace clause {
namespace {

// The first word of the port's command, as an atom.
Term traced_name(const Port& port) {
  Heap scratch;
  const std::string text = string_to_bytes(port.describe(scratch)).value_or("");
  const std::string_view start = std::string_view(text).substr(0, kMaxAtomCharacters);
  const std::string_view word = start.substr(0, start.find(' '));
  const Term name = is_valid_utf8(word) ? intern_within_limit(word) : Term::none();
  return name.is_none() ? "undefined"_atom : name;
}

}  // namespace

Term Port::open_for(Term owner) {
  const std::lock_guard lock(mutex_);
  id_ = next_port_id();
  owner_ = owner;
  links_.push_back(owner);
  open_ = true;
  add_to_port_table(self_.lock());
  if (trace::watches(id_, trace::kSpawns)) trace::port_opened(id_, owner, traced_name(*this));
  if (woken_before_open_) schedule();
  return id_;
}

void Port::set_owner(Term pid) {
  owner_ = pid;
  // Input that was held back for the old owner's sake is not the new one's to wait for.
  if (waiting_for_owner_.exchange(false)) schedule();
}

void Port::link(Term pid) {
  if (std::ranges::any_of(links_, [pid](Term other) { return other.same_word(pid); })) return;
  links_.push_back(pid);
  trace::port_event(id_, "getting_linked"_atom, pid);
}

bool Port::unlink(Term pid) {
  if (std::erase_if(links_, [pid](Term other) { return other.same_word(pid); }) == 0) return false;
  trace::port_event(id_, "getting_unlinked"_atom, pid);
  return true;
}

void Port::demonitor(Term number) {
  std::erase_if(monitors_, [number](const Monitor& monitor) { return monitor.number.same_word(number); });
}

bool Port::register_name(Term name) {
  if (!registered_name_.is_none() || !claim_name(name, id_)) return false;
  registered_name_ = name;
  trace::port_event(id_, "register"_atom, name);
  return true;
}

void Port::unregister_name() {
  if (registered_name_.is_none()) return;
  trace::port_event(id_, "unregister"_atom, registered_name_);
  release_name(std::exchange(registered_name_, Term::none()));
}

bool Port::command(std::string_view bytes, Term sender) {
  if (is_busy()) {
    // If it drains meanwhile, the task that this wakes has to wait for the lock, and so finds the sender.
    if (!sender.is_none()) suspended_senders_.push_back(sender);
    return false;
  }
  if (trace::watches(id_)) {
    Heap scratch;
    trace::port_received(id_, sender.is_none() ? owner_ : sender,
                         scratch.tuple("command"_atom, make_binary(scratch, bytes)));
  }
  if (const int error = driver().write(bytes)) close(posix_error(error));
  return true;
}

void Port::tell(Term pid, Term message) const {
  if (trace::watches(id_)) trace::port_sent(id_, pid, message, is_alive(pid));
  Signal* signal = Signal::message(message);
  signal->from = id_;
  post(pid, signal);
}

void Port::close(Term reason, std::function<void()> when_written) {
  const bool killed = reason.same_word("kill"_atom);
  if (killed) reason = "killed"_atom;
  about_to_close(reason, is_silent_);
  open_ = false;
  trace::port_closed(id_, reason, registered_name_);
  unregister_name();
  keep_traffic_of(*this);
  remove_from_port_table(id_);
  driver().close(killed ? ports::QueuedOutput::discard : ports::QueuedOutput::write, std::move(when_written));
  closing();
  for (const Term pid : links_) send_link_exit_from_port(id_, pid, reason);
  for (const Monitor& monitor : monitors_) send_down_from_port(id_, monitor.watcher, monitor.number, reason);
  resume_senders();
}

void Port::close_silently() {
  is_silent_ = true;
  links_.clear();
  monitors_.clear();
  suspended_senders_.clear();
  close("normal"_atom);
}

void Port::wait_for_owner() {
  if (waiting_for_owner_.exchange(true)) return;
  run_on_process(owner_, [self = self_](Context*) {
    const std::shared_ptr<Port> port = self.lock();
    if (port && port->waiting_for_owner_.exchange(false)) port->schedule();
  });
}

bool Port::run() {
  const std::lock_guard lock(mutex_);
  if (!open_) {
    woken_before_open_ = true;
    return false;
  }
  if (!is_busy()) resume_senders();
  if (!trace::watches(id_, trace::kSlices)) return deliver();
  const trace::PortTurn turn(id_);
  return deliver();
}

void Port::resume_senders() {
  for (const Term sender : suspended_senders_) resume_sender(sender);
  suspended_senders_.clear();
}

}  // namespace clause
