// vm/process/port_signals.h: the signals between processes and ports.
//
// A link has two ends, each kept by its own side. A monitor is known by its reference's number; the watching process
// keeps the tag and the name, so the port keeps only the watcher and the number.
//
// Threads: any. No lock of a process is held during a call to the SignalTarget, and a port may hold its own lock
// while it calls the free functions.
#pragma once

#include "vm/context/context.h"

namespace clause {

// All ports, as processes see them. Each call takes effect before it returns. `port` is a local port, perhaps closed.
class SignalTarget {
public:
  virtual bool link(Term port, Term pid) = 0;  // false if the port is closed
  virtual void unlink(Term port, Term pid) = 0;
  virtual bool monitor(Term port, Term watcher, Term number) = 0;  // false if the port is closed
  virtual void demonitor(Term port, Term watcher, Term number) = 0;
  virtual void exit(Term port, Term from, Term reason) = 0;  // exit/2
  virtual void linked_process_exited(Term port, Term pid, Term reason) = 0;

  // Port ! Message. Gives true when it is done with. Gives false, having done nothing, if the port is busy: it then
  // calls resume_sender(sender) later, unless `sender` is none(), which says that nobody will wait.
  virtual bool send(Term port, Term sender, Term message) = 0;

  // These call claim_name() and release_name(). They give false if the port is closed, already has a name or cannot
  // claim this one; and if the port does not have this name.
  virtual bool register_name(Term port, Term name) = 0;
  virtual bool unregister_name(Term port, Term name) = 0;

protected:
  ~SignalTarget() = default;
};

// Before the first port is opened. Until then every port counts as closed.
void set_port_signal_target(SignalTarget& target);
SignalTarget& port_signal_target();

// Makes the process's end of a link: of the calling process at once, or of any process by a signal, which gives false
// if the process is gone. If it exits before it handles the signal, linked_process_exited() is called all the same.
void link_to_port(Context& context, Term port);
bool send_link_from_port(Term port, Term pid);
// Removes that end, after the port has removed its own.
void send_unlink_from_port(Term port, Term pid);

// A link breaks because the port has closed. Ignored by a process that has unlinked.
void send_link_exit_from_port(Term port, Term pid, Term reason);
// An exit signal that needs no link and leaves any link in place, such as badsig.
void send_exit_from_port(Term port, Term pid, Term reason);
void send_down_from_port(Term port, Term watcher, Term number, Term reason);

// Lets the calling process act on the signals that have reached it, as a builtin does when it may have sent some to
// its own caller. Gives false if one was fatal: the builtin then returns Context::stop().
bool handle_own_signals(Context& context);

// How many more messages the owner should get before it has `limit`, counting those on their way. There is no bound
// (SIZE_MAX) if it is gone, suspended or waiting, or has polled in vain with `after 0` since the last call. To hear of
// the end of its time slice, use run_on_process().
size_t room_in_mailbox(Term pid, size_t limit);

}  // namespace clause
