// vm/support/posix/faults.cpp: the handler of the signals that report faults.
#include "vm/support/faults.h"

#include <unistd.h>

#include <array>
#include <atomic>
#include <csignal>
#include <cstring>

#include "vm/support/address_space.h"

namespace clause {
namespace {

struct Fault {
  int signal;
  const char* words;
};

constexpr Fault kFaults[] = {
    {SIGSEGV, "Segmentation fault"},      {SIGBUS, "Bus error"}, {SIGILL, "Illegal instruction"},
    {SIGFPE, "Floating point exception"}, {SIGABRT, "Aborted"},  {SIGTRAP, "Trace/breakpoint trap"}};

constexpr size_t kStackBytes = size_t{128} << 10;
constexpr unsigned kSecondsForOutput = 1;

FaultReporter reporter;
std::array<struct sigaction, std::size(kFaults)> earlier_actions;
constinit std::atomic<const char*> line{nullptr};
constinit std::atomic<int> fatal_signal{0};

[[noreturn]] void print_and_die(int /*signal*/) {
  [[maybe_unused]] const ssize_t written = write(STDERR_FILENO, line, std::strlen(line));
  std::signal(fatal_signal, SIG_DFL);
  std::raise(fatal_signal);
  _exit(1);
}

// Writing what the program has printed may need a lock that this thread holds.
void flush_output_or_give_up() {
  std::signal(SIGALRM, print_and_die);
  alarm(kSecondsForOutput);
  sigset_t timeout;
  sigemptyset(&timeout);
  sigaddset(&timeout, SIGALRM);
  pthread_sigmask(SIG_UNBLOCK, &timeout, nullptr);
  reporter.flush_output();
}

void on_fault(int signal, siginfo_t* information, void* context) {
  if (line != nullptr) print_and_die(signal);
  size_t index = 0;
  while (kFaults[index].signal != signal) ++index;
  if (const char* described = reporter.describe(kFaults[index].words)) {
    fatal_signal = signal;
    line = described;
    flush_output_or_give_up();
    print_and_die(signal);
  }
  const struct sigaction& earlier = earlier_actions[index];
  if ((earlier.sa_flags & SA_SIGINFO) != 0) return earlier.sa_sigaction(signal, information, context);
  sigaction(signal, &earlier, nullptr);
  std::raise(signal);
}

}  // namespace

void report_faults(FaultReporter given) {
  reporter = given;
  struct sigaction action{};
  action.sa_sigaction = on_fault;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER;
  for (size_t index = 0; index < std::size(kFaults); ++index) {
    sigaction(kFaults[index].signal, &action, &earlier_actions[index]);
  }
}

void add_fault_stack() {
  stack_t stack{};
  if (sigaltstack(nullptr, &stack) != 0 || (stack.ss_flags & SS_DISABLE) == 0) return;
  stack.ss_sp = reserve_address_space(kStackBytes);
  stack.ss_size = kStackBytes;
  stack.ss_flags = 0;
  sigaltstack(&stack, nullptr);
}

}  // namespace clause
