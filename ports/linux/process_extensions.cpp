// ports/linux/process_extensions.cpp: starting children without copying the address space, and hearing of their end
// through a descriptor.
//
// Threads: any. The caller of fork_to_exec() is held up until the child has started its program.
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstring>

#include "ports/posix/extensions.h"

namespace clause::ports::posix {

rlim_t wanted_descriptor_limit(const rlimit& limit) { return limit.rlim_max; }

// posix_spawn cannot set a resource limit, and reports a failed exec without leaving a process to give the status.
[[gnu::noinline]] pid_t fork_to_exec(void (*become)(const void*), const void* argument) {
  const pid_t child = vfork();       // NOLINT(*vfork)
  if (child == 0) become(argument);  // NOLINT(*Vfork)
  return child;
}

void close_descriptors_from(int first) {
  if (close_range(first, ~0U, 0) == 0) return;
  rlimit limit{};  // Linux before 5.9.
  getrlimit(RLIMIT_NOFILE, &limit);
  for (rlim_t descriptor = first; descriptor < limit.rlim_cur; ++descriptor) close(static_cast<int>(descriptor));
}

void end_with_parent() { prctl(PR_SET_PDEATHSIG, SIGKILL); }

UniqueDescriptor open_child_notifier() {
  static_cast<void>(std::signal(SIGCHLD, SIG_DFL));  // If it came to us ignored, exit statuses would be thrown away.
  sigset_t child_ended;
  sigemptyset(&child_ended);
  sigaddset(&child_ended, SIGCHLD);
  return UniqueDescriptor(signalfd(-1, &child_ended, SFD_NONBLOCK | SFD_CLOEXEC));
}

std::vector<pid_t> children_in_notices(std::span<const char> notices) {
  std::vector<pid_t> children;
  for (signalfd_siginfo notice{}; notices.size() >= sizeof notice; notices = notices.subspan(sizeof notice)) {
    std::memcpy(&notice, notices.data(), sizeof notice);
    children.push_back(notice.ssi_code > 0 ? static_cast<pid_t>(notice.ssi_pid) : 0);
  }
  return children;
}

UniqueDescriptor open_group_handle(pid_t leader) {
  return UniqueDescriptor(static_cast<int>(syscall(SYS_pidfd_open, leader, 0)));
}

int signal_group_by_handle(int handle, int number) {
  constexpr unsigned kSignalProcessGroup = 1U << 2;  // Linux 6.9.
  if (syscall(SYS_pidfd_send_signal, handle, number, nullptr, kSignalProcessGroup) == 0) return 0;
  return errno == ESRCH ? ESRCH : ENOTSUP;
}

}  // namespace clause::ports::posix
