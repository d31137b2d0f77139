// ports/os_signals.cpp: the signal thread.
//
// Threads: the handler only sets a flag, which the signal thread clears as it reports the signal.
#include "ports/os_signals.h"

#include <pthread.h>
#include <semaphore.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <system_error>
#include <thread>

#include "ports/doomed_group.h"
#include "ports/signals_blocked.h"
#include "ports/terminal.h"

namespace clause::ports {
namespace {

struct NamedSignal {
  std::string_view name;
  int number;
  bool program_may_handle;
};

constexpr NamedSignal kSignals[] = {
    {"sighup", SIGHUP, true},     {"sigint", SIGINT, true},    {"sigquit", SIGQUIT, true},
    {"sigill", SIGILL, false},    {"sigtrap", SIGTRAP, false}, {"sigabrt", SIGABRT, true},
    {"sigbus", SIGBUS, false},    {"sigfpe", SIGFPE, false},   {"sigkill", SIGKILL, false},
    {"sigusr1", SIGUSR1, true},   {"sigsegv", SIGSEGV, false}, {"sigusr2", SIGUSR2, true},
    {"sigpipe", SIGPIPE, false},  {"sigalrm", SIGALRM, true},  {"sigterm", SIGTERM, true},
    {"sigchld", SIGCHLD, true},   {"sigcont", SIGCONT, true},  {"sigstop", SIGSTOP, true},
    {"sigtstp", SIGTSTP, true},   {"sigttin", SIGTTIN, false}, {"sigttou", SIGTTOU, false},
    {"sigurg", SIGURG, false},    {"sigxcpu", SIGXCPU, false}, {"sigxfsz", SIGXFSZ, false},
    {"sigprof", SIGPROF, false},  {"sigsys", SIGSYS, false},   {"sigvtalrm", SIGVTALRM, false},
    {"sigwinch", SIGWINCH, true},
};

const NamedSignal* find_signal(int number) {
  for (const NamedSignal& signal : kSignals) {
    if (signal.number == number) return &signal;
  }
  return nullptr;
}

bool thread_started = false;
sem_t arrivals;
std::array<std::atomic<bool>, NSIG> pending;

void note_signal(int number) {
  const int saved = errno;
  pending[number].store(true);
  sem_post(&arrivals);
  errno = saved;
}

[[noreturn]] void take_signals(void (*report)(int number)) {
  sigset_t only_child;
  sigemptyset(&only_child);
  sigaddset(&only_child, SIGCHLD);
  pthread_sigmask(SIG_SETMASK, &only_child, nullptr);
  for (;;) {
    sem_wait(&arrivals);
    for (int number = 1; number < NSIG; ++number) {
      if (pending[number].exchange(false)) report(number);
    }
  }
}

}  // namespace

std::optional<int> signal_number(std::string_view name) {
  for (const NamedSignal& signal : kSignals) {
    if (signal.name == name) return signal.number;
  }
  return std::nullopt;
}

std::string_view signal_name(int number) {
  const NamedSignal* signal = find_signal(number);
  return signal != nullptr ? signal->name : std::string_view();
}

bool program_may_handle(int number) {
  const NamedSignal* signal = find_signal(number);
  return signal != nullptr && signal->program_may_handle;
}

void start_signal_thread(void (*report)(int number)) {
  sem_init(&arrivals, 0, 0);
  const SignalsBlocked blocked;
  try {
    std::thread(take_signals, report).detach();
    thread_started = true;
  } catch (const std::system_error&) {
    thread_started = false;
  }
}

bool has_signal_thread() { return thread_started; }

void report_signal(int number) {
  if (!thread_started) die_by_signal(number);
  note_signal(number);
}

void merge_repeats(int number) {
  std::this_thread::sleep_for(std::chrono::milliseconds(20));
  pending[number].store(false);
}

void set_signal_action(int number, SignalAction action) {
  struct sigaction setting{};
  setting.sa_flags = SA_RESTART;
  setting.sa_handler = action == SignalAction::ignore ? SIG_IGN : SIG_DFL;
  if (action == SignalAction::report && thread_started) setting.sa_handler = note_signal;
  sigaction(number, &setting, nullptr);
}

bool is_signal_ignored(int number) {
  struct sigaction setting{};
  return sigaction(number, nullptr, &setting) == 0 && setting.sa_handler == SIG_IGN;
}

void prepare_to_exit() {
  restore_terminal();
  DoomedGroup::end_all_and_wait();
}

void die_by_signal(int number) {
  prepare_to_exit();
  set_signal_action(number, SignalAction::system);
  sigset_t only_this;
  sigemptyset(&only_this);
  sigaddset(&only_this, number);
  pthread_sigmask(SIG_UNBLOCK, &only_this, nullptr);
  static_cast<void>(raise(number));
  _exit(128 + number);  // The first process of a container does not die of its own signals.
}

}  // namespace clause::ports
