// vm/port/port.cpp: opening and closing a port, its ties to processes, and its task.
//
// Threads: whichever holds the port's lock; the task takes it itself.
#include "vm/port/port.h"

#include <algorithm>

#include "vm/data/posix_error.h"
#include "vm/exec/process_hooks.h"
#include "vm/port/port_table.h"
#include "vm/port/traffic.h"
#include "vm/process/messages.h"
#include "vm/process/names.h"
#include "vm/process/port_signals.h"

namespace clause {
namespace {

void add_once(std::vector<Term>& pids, Term pid) {
  if (std::none_of(pids.begin(), pids.end(), [pid](Term other) { return other.same_word(pid); })) pids.push_back(pid);
}

}  // namespace

Term Port::open_for(Term owner) {
  const std::lock_guard lock(mutex_);
  id_ = next_port_id();
  owner_ = owner;
  links_.push_back(owner);
  open_ = true;
  add_to_port_table(self_.lock());
  if (woken_before_open_) schedule();
  return id_;
}

void Port::set_owner(Term pid) {
  owner_ = pid;
  // Input that was held back for the old owner's sake is not the new one's to wait for.
  if (waiting_for_owner_.exchange(false)) schedule();
}

void Port::link(Term pid) { add_once(links_, pid); }

bool Port::unlink(Term pid) {
  return std::erase_if(links_, [pid](Term other) { return other.same_word(pid); }) > 0;
}

void Port::demonitor(Term number) {
  std::erase_if(monitors_, [number](const Monitor& monitor) { return monitor.number.same_word(number); });
}

bool Port::register_name(Term name) {
  if (!registered_name_.is_none() || !claim_name(name, id_)) return false;
  registered_name_ = name;
  return true;
}

void Port::unregister_name() {
  if (!registered_name_.is_none()) release_name(std::exchange(registered_name_, Term::none()));
}

bool Port::command(std::string_view bytes, Term sender) {
  if (driver().busy()) {
    // If it drains meanwhile, the task that this wakes has to wait for the lock, and so finds the sender.
    if (!sender.is_none()) suspended_senders_.push_back(sender);
    return false;
  }
  if (const int error = driver().write(bytes)) close(posix_error(error));
  return true;
}

void Port::close(Term reason, std::function<void()> when_written) {
  const bool killed = reason.same_word("kill"_atom);
  if (killed) reason = "killed"_atom;
  about_to_close(reason, is_silent_);
  open_ = false;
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
  if (!driver().busy()) resume_senders();
  return deliver();
}

void Port::resume_senders() {
  for (const Term sender : suspended_senders_) resume_sender(sender);
  suspended_senders_.clear();
}

}  // namespace clause
