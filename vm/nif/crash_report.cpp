// vm/nif/crash_report.cpp: the handler of faults.
//
// Threads: the handler runs on the thread that faults, perhaps in the middle of malloc, so it takes no memory.
#include "vm/nif/crash_report.h"

#include <unistd.h>

#include <array>
#include <csignal>
#include <ctime>
#include <mutex>

#include "ports/output_stream.h"
#include "vm/nif/calls.h"
#include "vm/nif/library.h"
#include "vm/process/process.h"
#include "vm/runtime/frames.h"
#include "vm/scheduler/scheduler.h"
#include "vm/support/address_space.h"

namespace clause::nif {
namespace {

constexpr size_t kSignalStackBytes = size_t{128} << 10;
constexpr itimerspec kPatienceWithOutput{.it_interval = {}, .it_value = {.tv_sec = 1, .tv_nsec = 0}};

std::array<struct sigaction, NSIG> earlier_actions;

enum class Report : uint8_t { none, being_written, ready };
constinit std::atomic<Report> report{Report::none};
constinit std::array<char, 2048> line{};

FunctionName name_of(const Callable& function) { return {function.module_name, function.name, function.arity}; }

template <class... Arguments>
void append(const char* format, Arguments... arguments) {
  const size_t used = std::strlen(line.data());
  std::snprintf(line.data() + used, line.size() - used, format, arguments...);
}

void append_name(const char* before, const FunctionName& function) {
  if (function.module.is_none()) return;
  append("%s%s:%s/%u", before, atom_text(function.module).data(), atom_text(function.name).data(), function.arity);
}

void describe(int signal, const ErlNifEnv& environment) {
  append("clause-vm: %s", sigdescr_np(signal));
  if (DescribedCall::current != nullptr || environment.nif != nullptr) {
    const CallNames names =
        environment.nif != nullptr ? caller_of(*environment.process, *environment.nif) : *DescribedCall::current;
    append_name(" in the NIF ", names.nif);
    append_name(", called by ", names.caller);
  } else if (environment.library != nullptr) {
    append(" in a callback of the NIF library of module %s", atom_text(environment.library->module).data());
  }
  append("%s", "\n");
}

[[noreturn]] void print_and_die(int signal) {
  [[maybe_unused]] const ssize_t written = write(STDERR_FILENO, line.data(), std::strlen(line.data()));
  std::signal(signal, SIG_DFL);
  std::raise(signal);
  _exit(1);
}

// Writing what the program has printed may need a lock that this thread holds. The signal then comes again.
void flush_output_or_give_up(int signal) {
  sigevent event{};
  event.sigev_notify = SIGEV_SIGNAL;
  event.sigev_signo = signal;
  timer_t timer{};
  if (timer_create(CLOCK_MONOTONIC, &event, &timer) != 0) return;
  timer_settime(timer, 0, &kPatienceWithOutput, nullptr);
  ports::flush_printed_text_at_exit();
}

void pass_on(int signal, siginfo_t* information, void* context) {
  const struct sigaction& earlier = earlier_actions[signal];
  if ((earlier.sa_flags & SA_SIGINFO) != 0) return earlier.sa_sigaction(signal, information, context);
  sigaction(signal, &earlier, nullptr);
  std::raise(signal);
}

void on_fault(int signal, siginfo_t* information, void* context) {
  if (report == Report::ready) print_and_die(signal);
  const ErlNifEnv* environment = ForeignCall::current();
  Report expected = Report::none;
  if (environment == nullptr || !report.compare_exchange_strong(expected, Report::being_written)) {
    return pass_on(signal, information, context);
  }
  Scheduler::stop_all();
  describe(signal, *environment);
  report = Report::ready;
  flush_output_or_give_up(signal);
  print_and_die(signal);
}

}  // namespace

CallNames caller_of(Process& process, const Nif& nif) {
  for (Frame frame(process.stack.pointer); !frame.is_bottom(); frame = frame.caller()) {
    const Origin interpreted{frame.is_interpreted() ? frame.interpreted().routine->function : nullptr};
    for (const Origin* origin = frame.is_native() ? frame.site().origin : &interpreted; origin != nullptr;
         origin = origin->caller) {
      if (origin->function == nullptr || origin->function == &nif.function) continue;
      return {name_of(nif.function), name_of(*origin->function)};
    }
  }
  return {name_of(nif.function)};
}

void start_reporting_crashes() {
  static std::once_flag once;
  std::call_once(once, [] {
    struct sigaction action{};
    action.sa_sigaction = on_fault;
    action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER;
    for (const int signal : {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGTRAP}) {
      sigaction(signal, &action, &earlier_actions[signal]);
    }
  });
}

// Only schedulers and dirty threads come here, and they never end.
void add_signal_stack() {
  stack_t stack{};
  if (sigaltstack(nullptr, &stack) != 0 || (stack.ss_flags & SS_DISABLE) == 0) return;
  stack = {.ss_sp = reserve_address_space(kSignalStackBytes), .ss_flags = 0, .ss_size = kSignalStackBytes};
  sigaltstack(&stack, nullptr);
}

}  // namespace clause::nif
