// ports/system.h: the calls that differ between operating systems. Each has an implementation in a folder of its own.
//
// Threads: any thread may call anything here, unless it says otherwise. Failures set errno or return it, as noted.
#pragma once

#include <sys/types.h>

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "ports/unique_descriptor.h"

namespace clause::ports::system {

// Called once, before any other thread exists. Raises the soft limit on descriptors, and fills any of 0, 1 and 2 that
// is closed with one that refuses its use, so that nothing opened later is mistaken for a standard stream.
void prepare_descriptors();

struct Pipe {
  UniqueDescriptor read_end;
  UniqueDescriptor write_end;
};

// Both ends block. Returns 0 or an errno.
int open_pipe(Pipe& pipe);
void make_non_blocking(int descriptor);

// A descriptor that is readable whenever the given one is, and can be made non-blocking without affecting it.
// Fails with EPERM if the given one cannot be waited for, as a regular file cannot.
UniqueDescriptor open_readiness_proxy(int descriptor);

// Reads whatever the descriptor's blocking mode. Fails with EAGAIN, or with EOPNOTSUPP if it cannot tell.
// An offset of -1 stands for the descriptor's position.
ssize_t read_without_waiting(int descriptor, std::span<char> buffer, off_t offset = -1);

struct Launch {
  struct Stream {
    int ours;    // A descriptor of this program, above kLastChildStream...
    int theirs;  // ...and its number in the child, at most kLastChildStream.
  };
  static constexpr int kLastChildStream = 4;

  std::string file;
  std::vector<std::string> arguments;
  std::vector<std::string> environment;
  std::optional<std::string> directory;
  std::vector<Stream> streams;
};

// Starts a program as the leader of a new session, without copying the address space. It gets 0, 1, 2 and the listed
// streams and nothing else, default signal handling, and the original limit on descriptors. A failure after the
// process exists becomes its exit status. Returns -1 and sets errno if no process could be made.
pid_t launch(const Launch& launch);

// Becomes readable when a child has ended. Every thread must have SIGCHLD blocked.
UniqueDescriptor open_child_notifier();
void clear_child_notifier(int notifier);

// A child that has ended and not been reaped.
std::optional<pid_t> find_ended_child(std::optional<pid_t> only = std::nullopt);
// Returns the exit code, or 128 plus the signal.
int reap_child(pid_t child);

// Refers to a child's process group even after the child has been reaped and its id is free for reuse.
class OrphanedGroup {
public:
  // The leader must not have been reaped yet.
  explicit OrphanedGroup(pid_t leader);
  // Returns false if the group has no member left.
  bool signal(int number) const;

private:
  pid_t leader_;
  UniqueDescriptor handle_;
};

}  // namespace clause::ports::system
