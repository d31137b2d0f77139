// ports/doomed_group.h: a child's process group that must not outlive its port (option kill_on_close).
//
// Threads: any. Nothing here takes a port's lock, so the groups can be ended however the program ends.
#pragma once

#include <chrono>
#include <memory>
#include <optional>

#include "ports/child.h"

namespace clause::ports {

class DoomedGroup : public std::enable_shared_from_this<DoomedGroup> {
public:
  // Lasts from before a leader is started until its group has been created, so that the program's end cannot come in
  // between. Once that end has begun, the constructor never returns.
  class Founding {
  public:
    Founding();
    Founding(const Founding&) = delete;
    Founding& operator=(const Founding&) = delete;
    ~Founding();
  };

  static std::shared_ptr<DoomedGroup> create(std::shared_ptr<Child> leader, std::chrono::milliseconds grace);
  DoomedGroup(std::shared_ptr<Child> leader, std::chrono::milliseconds grace)
      : leader_(std::move(leader)), grace_(grace) {}

  // SIGTERM now, and SIGKILL to whatever is left after the grace time. Does not wait.
  void end();

  // For the end of the program: the same for every group, waiting until each is gone or has been sent SIGKILL.
  static void end_all_and_wait();

private:
  using Clock = std::chrono::steady_clock;

  // Takes the next step, and returns how long to wait before another; nothing if there is none.
  std::optional<std::chrono::microseconds> advance();

  const std::shared_ptr<Child> leader_;
  const std::chrono::milliseconds grace_;
  std::optional<Clock::time_point> terminated_at_;  // Guarded by the mutex of the set of groups.
};

}  // namespace clause::ports
