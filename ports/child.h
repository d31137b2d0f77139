// ports/child.h: a child program's process: starting it, learning of its end, and signalling its group. On Windows the
// group is a job.
//
// Threads: any thread may call anything here. Children are reaped by the I/O thread, whether or not anyone still
// refers to them. Every thread must have SIGCHLD blocked.
// Invariant: reaping and signalling exclude each other, so a signal never goes to an id that has been reused.
#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "ports/os_signals.h"
#include "ports/watch.h"

namespace clause::ports {

// A pipe of which we watch one end, and keep the other only until the child has it.
struct ChildPipe {
  enum class Direction : uint8_t { to_child, from_child };

  // Returns 0 or an errno.
  int open(Direction direction);

  std::shared_ptr<Watch> ours;
  UniqueDescriptor theirs;
};

struct Launch {
  struct Stream {
    int ours;    // The other end of a ChildPipe...
    int theirs;  // ...and its number in the child, at most kLastChildStream.
  };
  static constexpr int kLastChildStream = 4;

  // A command line as the system reads it, or else a file and all its arguments.
  std::optional<std::string> command;
  std::string file;
  std::vector<std::string> arguments;
  std::vector<std::string> environment;
  std::optional<std::string> directory;
  std::vector<Stream> streams;
  bool ends_with_vm = false;  // Even if that is killed. Only Windows can see to it.
};

class Child {
public:
  // The program leads a new group. It gets 0, 1, 2 and the listed streams and nothing else, default signal handling,
  // and the original limit on descriptors. A failure after its process exists becomes its exit status.
  // `when_ended` runs on any thread, once status() is known. On failure, returns null and sets `error`.
  static std::shared_ptr<Child> start(Launch launch, std::function<void()> when_ended, int& error);

  // Calls `observer` on the I/O thread for each SIGCHLD that is not about one of these children. A program on OTP gets
  // none for its ports either, as a helper starts them.
  static void observe_others(void (*observer)());
  // From now on, a child that was not started here is left for its starter, such as a NIF library, to wait for.
  static void leave_others_unreaped();

  virtual ~Child() = default;

  int64_t id() const { return id_; }
  // The exit code, or 128 plus the signal.
  std::optional<int64_t> status() const {
    const int64_t status = status_.load();
    return status == kRunning ? std::nullopt : std::optional(status);
  }

  // Gives false if the system has no such signal.
  virtual bool signal_group(OsSignal signal) = 0;
  // In a way that lets the group's members tidy up: SIGTERM, or Ctrl-Break.
  virtual void ask_group_to_end() = 0;
  virtual bool group_has_members() = 0;

protected:
  Child(int64_t id, std::function<void()> when_ended) : id_(id), when_ended_(std::move(when_ended)) {}
  void set_status(int64_t status) { status_.store(status); }
  void report_end() const { when_ended_(); }

private:
  static constexpr int64_t kRunning = -1;

  const int64_t id_;
  const std::function<void()> when_ended_;
  std::atomic<int64_t> status_{kRunning};
};

}  // namespace clause::ports
