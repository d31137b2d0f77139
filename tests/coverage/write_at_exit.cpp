// tests/coverage/write_at_exit.cpp: makes _exit(), by which the VM ends, write gcov's counters as exit() does.
// A coverage build links it into every program, with --wrap=_exit.
//
// Threads: any.
#include <pthread.h>
#include <sys/resource.h>
#include <unistd.h>

namespace clause {

void write_counters() asm("__gcov_dump");
[[noreturn]] void real_exit(int status) asm("__real__exit");
[[noreturn]] void wrapped_exit(int status) asm("__wrap__exit");

namespace {

// A child of fork() has counters of its own. Any other shares its parent's, and would mark them as written.
pid_t counters_owner = getpid();
[[maybe_unused]] const int fork_handler = pthread_atfork(nullptr, nullptr, [] { counters_owner = getpid(); });

// gcov rewrites its files in place. One that a size limit cuts short takes no counts from any later program.
bool files_are_limited() {
  rlimit limit{};
  return getrlimit(RLIMIT_FSIZE, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY;
}

}  // namespace

void wrapped_exit(int status) {
  if (getpid() == counters_owner && !files_are_limited()) write_counters();
  real_exit(status);
}

}  // namespace clause
