// ports/posix/process_extensions.cpp: forking, and hearing of children, in plain POSIX.
//
// Threads: any. One thread exists only to take SIGCHLD.
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstring>

#include "ports/descriptors.h"
#include "ports/posix/extensions.h"
#include "ports/threads.h"

namespace clause::ports::posix {
namespace {

std::atomic<int> notifier_input{-1};

// A notice that only makes the reaper look.
constexpr pid_t kNoSignal = -1;

// A pipe that is full is readable already.
void write_notice(pid_t child) {
  const int saved = errno;
  [[maybe_unused]] const ssize_t count = write(notifier_input.load(), &child, sizeof child);
  errno = saved;
}

void note_child(int /*signal*/, siginfo_t* info, void* /*context*/) {
  const bool is_about_child = info->si_code >= CLD_EXITED && info->si_code <= CLD_CONTINUED;
  write_notice(is_about_child ? info->si_pid : 0);
}

[[noreturn]] void take_child_signals() {
  sigset_t child_ended;
  sigemptyset(&child_ended);
  sigaddset(&child_ended, SIGCHLD);
  pthread_sigmask(SIG_UNBLOCK, &child_ended, nullptr);
  write_notice(kNoSignal);  // macOS leaves a signal that came before this with another thread.
  for (;;) pause();
}

}  // namespace

// Each child closes every descriptor up to the limit, one at a time. macOS allows no more than this by default.
rlim_t wanted_descriptor_limit(const rlimit& limit) {
  constexpr rlim_t kMost = 10240;
  return std::max(limit.rlim_cur, std::min(limit.rlim_max, kMost));
}

// posix_spawn cannot set a resource limit, and reports a failed exec without leaving a process to give the status. The
// pipe closes at the exec, so that the caller goes on only when the child has made its group.
pid_t fork_to_exec(void (*become)(const void*), const void* argument) {
  Pipe started;
  if (const int error = open_pipe(started)) {
    errno = error;
    return -1;
  }
  const pid_t child = fork();
  if (child == 0) become(argument);
  started.write_end.reset();
  char nothing = 0;
  if (child > 0) system::read_once(started.read_end.get(), {&nothing, 1});
  return child;
}

void close_descriptors_from(int first) {
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  const rlim_t end = std::min<rlim_t>(limit.rlim_cur, rlim_t{1} << 20);
  for (auto descriptor = static_cast<rlim_t>(first); descriptor < end; ++descriptor)
    close(static_cast<int>(descriptor));
}

// The helper ends when it has its result, or finds that nobody reads it.
void end_with_parent() {}

UniqueDescriptor open_child_notifier() {
  Pipe pipe;
  errno = open_pipe(pipe);
  if (errno != 0) return {};
  system::set_blocking(pipe.write_end.get(), false);
  system::set_blocking(pipe.read_end.get(), false);
  const bool has_thread = notifier_input.exchange(pipe.write_end.release()) >= 0;
  struct sigaction action{};
  action.sa_sigaction = note_child;
  action.sa_flags = SA_RESTART | SA_SIGINFO;
  sigaction(SIGCHLD, &action, nullptr);
  if (has_thread || start_background_thread(take_child_signals)) return std::move(pipe.read_end);
  close(notifier_input.exchange(-1));
  errno = EAGAIN;
  return {};
}

std::vector<pid_t> children_in_notices(std::span<const char> notices) {
  std::vector<pid_t> children;
  for (pid_t child = 0; notices.size() >= sizeof child; notices = notices.subspan(sizeof child)) {
    std::memcpy(&child, notices.data(), sizeof child);
    if (child != kNoSignal) children.push_back(child);
  }
  return children;
}

UniqueDescriptor open_group_handle(pid_t /*leader*/) { return {}; }
int signal_group_by_handle(int /*handle*/, int /*number*/) { return ENOTSUP; }

}  // namespace clause::ports::posix
