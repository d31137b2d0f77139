// vm/erlang_ports/port_table.h: the open ports, by number.
//
// Threads: any. The table is split into shards with a lock each, which is never held while another lock is taken.
#pragma once

#include <memory>
#include <mutex>
#include <vector>

#include "vm/term/term.h"

namespace clause {

class Port;

// An open port, with its lock held; or nothing, if the term is not an open port of this VM.
class LockedPort {
public:
  explicit LockedPort(Term id);

  explicit operator bool() const { return port_ != nullptr; }
  Port* operator->() const { return port_.get(); }
  Port& operator*() const { return *port_; }

  // Null if there is no port, or it is of another kind.
  template <class Kind>
  Kind* as() const {
    return dynamic_cast<Kind*>(port_.get());
  }

private:
  std::shared_ptr<Port> port_;
  std::unique_lock<std::mutex> lock_;
};

Term next_port_id();  // Never reused.
void add_to_port_table(std::shared_ptr<Port> port);
void remove_from_port_table(Term id);

std::vector<Term> all_ports();  // In the order of their numbers.
size_t port_count();

// Set by erl's flag +Q, before the first process. Without it only descriptors limit the number of ports.
inline constinit size_t most_ports = SIZE_MAX;
inline bool has_room_for_port() { return most_ports == SIZE_MAX || port_count() < most_ports; }

}  // namespace clause
