// ports/linux/processes.cpp: starting, reaping and signalling child programs on Linux.
//
// Threads: any. The caller of launch() is held up until the child has started its program.
#include <fcntl.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include <array>
#include <cerrno>
#include <csignal>

#include "ports/signals_blocked.h"
#include "ports/system.h"

namespace clause::ports::system {
namespace {

// Written before any other thread exists.
std::optional<rlimit> original_descriptor_limit;

std::vector<char*> c_strings(const std::vector<std::string>& strings) {
  std::vector<char*> pointers;
  pointers.reserve(strings.size() + 1);
  for (const std::string& text : strings) pointers.push_back(const_cast<char*>(text.c_str()));
  pointers.push_back(nullptr);
  return pointers;
}

// The next four functions run in the child, on the parent's memory: they only make system calls.

void close_from(int first) {
  if (close_range(first, ~0U, 0) == 0) return;
  rlimit limit{};  // Linux before 5.9.
  getrlimit(RLIMIT_NOFILE, &limit);
  for (rlim_t descriptor = first; descriptor < limit.rlim_cur; ++descriptor) close(static_cast<int>(descriptor));
}

bool place_streams(const std::vector<Launch::Stream>& streams) {
  constexpr int kFirstUnused = Launch::kLastChildStream + 1;
  std::array<int, kFirstUnused> sources{};
  sources.fill(-1);
  for (const auto [ours, theirs] : streams) sources[theirs] = ours;
  for (int target = 0; target < kFirstUnused; ++target) {
    if (sources[target] >= 0 && dup2(sources[target], target) < 0) return false;
    if (sources[target] < 0 && target > STDERR_FILENO) close(target);
  }
  close_from(kFirstUnused);
  return true;
}

void restore_default_signals() {
  struct sigaction action{};
  action.sa_handler = SIG_DFL;
  for (int number = 1; number < NSIG; ++number) sigaction(number, &action, nullptr);
  sigset_t none;
  sigemptyset(&none);
  pthread_sigmask(SIG_SETMASK, &none, nullptr);
}

[[noreturn]] void become(const Launch& launch, char* const* arguments, char* const* environment) {
  setsid();
  if (place_streams(launch.streams) && (!launch.directory || chdir(launch.directory->c_str()) == 0)) {
    if (original_descriptor_limit) setrlimit(RLIMIT_NOFILE, &*original_descriptor_limit);
    restore_default_signals();
    execve(launch.file.c_str(), arguments, environment);
  }
  _exit(errno);
}

// posix_spawn cannot set a resource limit, and reports a failed exec without leaving a process to give the status.
[[gnu::noinline]] pid_t fork_and_become(const Launch& launch, char* const* arguments, char* const* environment) {
  const pid_t child = vfork();                             // NOLINT(*vfork)
  if (child == 0) become(launch, arguments, environment);  // NOLINT(*Vfork)
  return child;
}

}  // namespace

void prepare_descriptors() {
  for (int descriptor = STDIN_FILENO; descriptor <= STDERR_FILENO; ++descriptor) {
    if (fcntl(descriptor, F_GETFD) < 0) open("/dev/null", O_RDONLY | O_CLOEXEC);
  }
  rlimit limit{};
  if (getrlimit(RLIMIT_NOFILE, &limit) != 0 || limit.rlim_cur == limit.rlim_max) return;
  original_descriptor_limit = limit;
  limit.rlim_cur = limit.rlim_max;
  setrlimit(RLIMIT_NOFILE, &limit);
}

pid_t launch(const Launch& launch) {
  const std::vector<char*> arguments = c_strings(launch.arguments);
  const std::vector<char*> environment = c_strings(launch.environment);
  const SignalsBlocked blocked;  // No handler of ours may run in the child.
  return fork_and_become(launch, arguments.data(), environment.data());
}

UniqueDescriptor open_child_notifier() {
  static_cast<void>(std::signal(SIGCHLD, SIG_DFL));  // If it came to us ignored, exit statuses would be thrown away.
  sigset_t child_ended;
  sigemptyset(&child_ended);
  sigaddset(&child_ended, SIGCHLD);
  return UniqueDescriptor(signalfd(-1, &child_ended, SFD_NONBLOCK | SFD_CLOEXEC));
}

void clear_child_notifier(int notifier) {
  signalfd_siginfo ignored{};
  [[maybe_unused]] const ssize_t count = read(notifier, &ignored, sizeof ignored);
}

std::optional<pid_t> find_ended_child(std::optional<pid_t> only) {
  siginfo_t info{};
  const auto id = static_cast<id_t>(only.value_or(0));
  if (waitid(only ? P_PID : P_ALL, id, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid == 0)
    return std::nullopt;
  return info.si_pid;
}

int reap_child(pid_t child) {
  int status = 0;
  waitpid(child, &status, 0);
  return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}

OrphanedGroup::OrphanedGroup(pid_t leader)
    : leader_(leader), handle_(static_cast<int>(syscall(SYS_pidfd_open, leader, 0))) {}

bool OrphanedGroup::signal(int number) const {
  constexpr unsigned kSignalProcessGroup = 1U << 2;  // Linux 6.9.
  if (handle_) {
    if (syscall(SYS_pidfd_send_signal, handle_.get(), number, nullptr, kSignalProcessGroup) == 0) return true;
    if (errno == ESRCH) return false;
  }
  // An id is not reused while its group has members, so a process that has it proves that ours is gone.
  const bool reused = kill(leader_, 0) == 0 || errno != ESRCH;
  return !reused && kill(-leader_, number) == 0;
}

}  // namespace clause::ports::system
