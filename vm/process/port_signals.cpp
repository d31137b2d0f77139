// vm/process/port_signals.cpp: signals from ports to processes.
//
// Threads: any.
#include "vm/process/port_signals.h"

#include "vm/process/process.h"

namespace clause {
namespace {

class NoPorts final : public SignalTarget {
public:
  bool link(Term /*port*/, Term /*pid*/) override { return false; }
  void unlink(Term /*port*/, Term /*pid*/) override {}
  bool monitor(Term /*port*/, Term /*watcher*/, Term /*number*/) override { return false; }
  void demonitor(Term /*port*/, Term /*watcher*/, Term /*number*/) override {}
  void exit(Term /*port*/, Term /*from*/, Term /*reason*/) override {}
  void linked_process_exited(Term /*port*/, Term /*pid*/, Term /*reason*/) override {}
  bool send(Term /*port*/, Term /*sender*/, Term /*message*/) override { return true; }
  bool register_name(Term /*port*/, Term /*name*/) override { return false; }
  bool unregister_name(Term /*port*/, Term /*name*/) override { return false; }
};

constinit NoPorts no_ports;
constinit std::atomic<SignalTarget*> current_target{&no_ports};

}  // namespace

void set_port_signal_target(SignalTarget& target) { current_target.store(&target, std::memory_order_release); }

SignalTarget& port_signal_target() { return *current_target.load(std::memory_order_acquire); }

void link_to_port(Context& context, Term port) { record_link(Process::of(context), port); }

bool send_link_from_port(Term port, Term pid) { return post(pid, Signal::create(Signal::Kind::link, port)); }

void send_unlink_from_port(Term port, Term pid) { post(pid, Signal::create(Signal::Kind::unlink, port)); }

void send_link_exit_from_port(Term port, Term pid, Term reason) {
  post(pid, Signal::create(Signal::Kind::link_exit, port, Term::nil(), reason));
}

void send_exit_from_port(Term port, Term pid, Term reason) {
  post(pid, Signal::create(Signal::Kind::exit, port, Term::nil(), reason));
}

void send_down_from_port(Term port, Term watcher, Term number, Term reason) {
  post(watcher, Signal::create(Signal::Kind::down, port, number, reason));
}

bool handle_own_signals(Context& context) { return Process::of(context).handle_signals(); }

size_t room_in_mailbox(Term pid, size_t limit) {
  const LockedInbox inbox(pid);
  if (!inbox.alive() || inbox->asleep) return SIZE_MAX;
  Process& process = *inbox->process;
  if (process.suspensions.load(std::memory_order_relaxed) != 0) return SIZE_MAX;
  if (process.polled_in_vain.exchange(false, std::memory_order_relaxed)) return SIZE_MAX;
  const size_t messages = process.mailbox.length() + inbox->signals.messages;
  return messages < limit ? limit - messages : 0;
}

}  // namespace clause
