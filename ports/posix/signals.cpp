// ports/posix/signals.cpp: the numbers, handlers and masks of signals.
//
// Threads: any. A mask is the calling thread's.
#include <pthread.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>

#include "ports/os_signals.h"
#include "ports/posix/calls.h"

namespace clause::ports {
namespace {

#define CLAUSE_NUMBER(name, macro, may_handle) macro,
constexpr int kNumbers[] = {0, CLAUSE_OS_SIGNALS(CLAUSE_NUMBER)};
#undef CLAUSE_NUMBER

void note_signal(int number) {
  const int saved = errno;
  report_signal(static_cast<OsSignal>(std::ranges::find(kNumbers, number) - kNumbers));
  errno = saved;
}

void mask_one(int how, int number) {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, number);
  pthread_sigmask(how, &signals, nullptr);
}

}  // namespace

int posix::number_of(OsSignal signal) { return kNumbers[static_cast<size_t>(signal)]; }

namespace system {

void set_signal_action(OsSignal signal, SignalAction action) {
  struct sigaction setting{};
  setting.sa_flags = SA_RESTART;
  setting.sa_handler = action == SignalAction::ignore ? SIG_IGN : SIG_DFL;
  if (action == SignalAction::report && has_signal_thread()) setting.sa_handler = note_signal;
  sigaction(posix::number_of(signal), &setting, nullptr);
}

bool is_signal_ignored(OsSignal signal) {
  struct sigaction setting{};
  return sigaction(posix::number_of(signal), nullptr, &setting) == 0 && setting.sa_handler == SIG_IGN;
}

void take_signals_here() { mask_one(SIG_SETMASK, SIGCHLD); }

void block_signal(OsSignal signal) { mask_one(SIG_BLOCK, posix::number_of(signal)); }

void block_asynchronous_signals() {
  sigset_t signals;
  sigfillset(&signals);
  for (const int fault : {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP, SIGABRT, SIGSYS}) sigdelset(&signals, fault);
  // These have no handler, and job control needs them to stop the VM.
  for (const int stop : {SIGTSTP, SIGTTIN, SIGTTOU}) sigdelset(&signals, stop);
  // Nor have these, if there is no thread to take them.
  if (!has_signal_thread()) {
    for (const int end : {SIGINT, SIGTERM, SIGHUP}) sigdelset(&signals, end);
  }
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
}

void raise_fatal_signal(OsSignal signal) {
  const int number = posix::number_of(signal);
  set_signal_action(signal, SignalAction::system);
  mask_one(SIG_UNBLOCK, number);
  static_cast<void>(raise(number));
  _exit(128 + number);  // The first process of a container does not die of its own signals.
}

}  // namespace system
}  // namespace clause::ports
