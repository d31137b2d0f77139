// tests/coverage/write_at_exit.cpp: makes _exit(), by which the VM ends, write gcov's counters as exit() does.
// A coverage build links it into every program, with --wrap=_exit.
//
// Threads: any.
#include <unistd.h>

namespace clause {

void write_counters() asm("__gcov_dump");
[[noreturn]] void real_exit(int status) asm("__real__exit");
[[noreturn]] void wrapped_exit(int status) asm("__wrap__exit");

namespace {
const pid_t program = getpid();
}

void wrapped_exit(int status) {
  // A child that shares its parent's memory would mark the parent's counters as written.
  if (getpid() == program) write_counters();
  real_exit(status);
}

}  // namespace clause
