// ports/child.h: a child program's process: starting it, learning of its end, and signalling its group.
//
// Threads: any thread may call anything here. Children are reaped by the I/O thread, whether or not anyone still
// refers to them. Every thread must have SIGCHLD blocked.
// Invariant: reaping and signalling exclude each other, so a signal never goes to an id that has been reused.
#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <optional>

#include "ports/system.h"

namespace clause::ports {

class Child {
public:
  // `when_ended` runs on any thread, once status() is known. On failure, returns null and sets `error`.
  static std::shared_ptr<Child> start(const system::Launch& launch, std::function<void()> when_ended, int& error);

  // Calls `observer` on the I/O thread each time that children have ended.
  static void observe_all(void (*observer)());
  // From now on, a child that was not started here is left for its starter, such as a NIF library, to wait for.
  static void leave_others_unreaped();

  Child(pid_t id, std::function<void()> when_ended) : id_(id), when_ended_(std::move(when_ended)) {}

  pid_t id() const { return id_; }
  // The exit code, or 128 plus the signal.
  std::optional<int> status() const;

  // Returns false if the group has no member left.
  bool signal_group(int number);

private:
  friend class Reaper;
  static constexpr int kRunning = -1;

  const pid_t id_;
  const std::function<void()> when_ended_;
  std::atomic<int> status_{kRunning};
  std::optional<system::OrphanedGroup> survivors_;  // Guarded by the reaper's mutex.
};

}  // namespace clause::ports
