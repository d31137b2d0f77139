// vm/erlang_ports/port.h: what all ports have in common: an owner, links, monitors, a name, suspended senders and a
// task.
//
// Threads: a port has one lock. Whoever signals a port takes it and acts at once, on their own thread, so requests act
// in the order sent and never wait behind input. Every method needs that lock unless it says otherwise; LockedPort
// (port_table.h) takes it. Messages and signals are sent with the lock held, which keeps them in order.
// Invariants:
//   1. A port is in the table exactly while it is open.
//   2. A closed port sends nothing, except {Port, closed} when its output has been written.
#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <vector>

#include "ports/driver.h"
#include "vm/memory/parcel.h"
#include "vm/scheduler/port_task.h"
#include "vm/term/atoms.h"

namespace clause {

class Port : public PortTask, public ports::Waker {
public:
  // An owner that is running gets no more input while it has this many messages.
  static constexpr size_t kMailboxLimit = 1024;

  struct Monitor {
    Term watcher;
    Term number;
  };

  // The port is not open, and needs no lock, until open_for() is called.
  template <class Kind, class... Arguments>
  static std::shared_ptr<Kind> create(Arguments&&... arguments) {
    std::shared_ptr<Kind> port(new Kind(std::forward<Arguments>(arguments)...), [](Kind* last) { last->release(); });
    port->self_ = port;
    return port;
  }

  // Gives the port its number and enters it in the table, linked to its owner; the caller makes the owner's end of
  // that link. Takes the lock itself.
  Term open_for(Term owner);

  Term id() const { return id_; }
  bool is_open() const { return open_; }
  virtual ports::Driver& driver() = 0;
  virtual Term describe(Heap& heap) const = 0;  // The `name` of port_info.
  virtual Term os_pid() { return "undefined"_atom; }

  Term owner() const { return owner_; }
  void set_owner(Term pid);

  const std::vector<Term>& links() const { return links_; }
  void link(Term pid);
  bool unlink(Term pid);  // Whether there was a link.

  const std::vector<Monitor>& monitors() const { return monitors_; }
  void monitor(Monitor monitor) { monitors_.push_back(monitor); }
  void demonitor(Term number);

  Term registered_name() const { return registered_name_; }  // Or none().
  bool register_name(Term name);
  void unregister_name();

  Parcel& user_data() { return user_data_; }

  // Gives false, having written nothing, if the port is busy; `sender`, unless none(), is then resumed when it no
  // longer is. A command that can never be written closes the port.
  bool command(std::string_view bytes, Term sender);

  // Sends a message from the port.
  void tell(Term pid, Term message) const;

  void close(Term reason, std::function<void()> when_written = nullptr);
  // For the end of the program, when no process should act on the news.
  void close_silently();

  void wake() final { schedule(); }  // Needs no lock.

protected:
  Port() = default;

  // The task: hands over what the driver has. Gives true if it stopped only because its budget was spent.
  virtual bool deliver() = 0;
  // Whether commands must wait. The task must be woken when that ends.
  virtual bool is_busy() { return driver().busy(); }
  // Called while the driver can still be written to. It is silent at the end of the program.
  virtual void about_to_close(Term /*reason*/, bool /*is_silent*/) {}
  // Called as the port closes, before links and monitors hear of it.
  virtual void closing() {}

  std::weak_ptr<ports::Waker> waker() const { return self_; }
  // Runs the task again once the owner, whose mailbox is full, has had a time slice.
  void wait_for_owner();

private:
  friend class LockedPort;

  bool run() final;
  void resume_senders();

  std::mutex mutex_;
  std::weak_ptr<Port> self_;
  Term id_ = Term::none();
  Term owner_ = Term::none();
  Term registered_name_ = Term::none();
  bool open_ = false;
  bool woken_before_open_ = false;
  bool is_silent_ = false;
  std::atomic<bool> waiting_for_owner_{false};
  std::vector<Term> links_;
  std::vector<Monitor> monitors_;
  std::vector<Term> suspended_senders_;
  Parcel user_data_;
};

}  // namespace clause
