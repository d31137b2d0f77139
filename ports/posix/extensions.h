// ports/posix/extensions.h: the steps for which Linux has calls of its own. This folder does each in plain POSIX, and
// ports/linux/ has a file of the same name that takes its place.
//
// Threads: any. What gives an int returns 0 or an errno.
#pragma once

#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/types.h>

#include <span>
#include <vector>

#include "ports/unique_descriptor.h"

namespace clause::ports::posix {

// In file_extensions.cpp.

struct Pipe {
  UniqueDescriptor read_end;
  UniqueDescriptor write_end;
};
// Both ends block, and neither survives an exec.
int open_pipe(Pipe& pipe);
// Lets a pipe hold more, if the system will. It does nothing to any other descriptor.
void enlarge_pipe(int descriptor);

// In nanoseconds since 1970.
struct FileTimes {
  int64_t modified;
  int64_t changed;
};
FileTimes times_of(const struct stat& status);

// A lease makes a writer's open() wait, and SIGIO announce it. Gives false if there is none to be had.
bool take_lease(int descriptor);
bool has_waiting_writer(int descriptor);
void give_up_lease(int descriptor);

// Puts read-only pages with these contents in place of a mapping, which is readable throughout. The copy is a mapping
// too, and is gone if this succeeds.
bool replace_mapping(std::span<uint8_t> copy, void* place);

// In process_extensions.cpp.

// What the soft limit on descriptors is raised to.
rlim_t wanted_descriptor_limit(const rlimit& limit);

// Runs `become` in a new process, which may share this one's memory: so it makes only system calls, and never returns.
pid_t fork_to_exec(void (*become)(const void*), const void* argument);
// For such a process.
void close_descriptors_from(int first);

// For a forked helper.
void end_with_parent();

// Becomes readable when a child has ended. Every thread must have SIGCHLD blocked.
UniqueDescriptor open_child_notifier();
// The child that each signal was about, from what was read there. Zero for one that a program sent.
std::vector<pid_t> children_in_notices(std::span<const char> notices);

// Refers to a child's process group even after the child has been reaped and its id is free for reuse. May be empty.
UniqueDescriptor open_group_handle(pid_t leader);
// Gives ENOTSUP if the group has to be signalled by its id.
int signal_group_by_handle(int handle, int number);

// In network_extensions.cpp, beside open_socket() and the like.

// The size of the structure that an entry of getifaddrs() points to.
size_t size_of_address(const sockaddr& address);

}  // namespace clause::ports::posix
