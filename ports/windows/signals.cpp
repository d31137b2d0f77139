// ports/windows/signals.cpp: turns the console's events into signals.
//
// Threads: Windows calls the handler on a new thread for each event.
#include <array>
#include <atomic>
#include <mutex>

#include "ports/os_signals.h"
#include "ports/this_program.h"
#include "ports/windows/calls.h"
#include "ports/windows/processes.h"

namespace clause::ports {
namespace {

std::array<std::atomic<SignalAction>, kOsSignalCount> actions;

BOOL WINAPI on_event(DWORD event) {
  const OsSignal signal = event == CTRL_C_EVENT ? OsSignal::sigint : OsSignal::sigterm;
  const SignalAction action = actions[static_cast<size_t>(signal)];
  if (action == SignalAction::system) return FALSE;
  if (action == SignalAction::report) report_signal(signal);
  // After any other event the program is ended as soon as this returns, and else some seconds later.
  if (event != CTRL_C_EVENT && event != CTRL_BREAK_EVENT) Sleep(INFINITE);
  return TRUE;
}

}  // namespace

std::optional<DWORD> windows::status_for(OsSignal signal) {
  switch (signal) {
    case OsSignal::sighup: return 128 + 1;
    case OsSignal::sigint: return 128 + 2;
    case OsSignal::sigquit: return 128 + 3;
    case OsSignal::sigkill: return 128 + 9;
    case OsSignal::sigpipe: return 128 + 13;
    case OsSignal::sigterm: return 128 + 15;
    default: return std::nullopt;
  }
}

namespace system {

void set_signal_action(OsSignal signal, SignalAction action) {
  static std::once_flag once;
  std::call_once(once, [] { SetConsoleCtrlHandler(on_event, TRUE); });
  actions[static_cast<size_t>(signal)] =
      action == SignalAction::report && !has_signal_thread() ? SignalAction::system : action;
}

bool is_signal_ignored(OsSignal signal) { return actions[static_cast<size_t>(signal)] == SignalAction::ignore; }

void take_signals_here() {}
void block_signal(OsSignal /*signal*/) {}
void block_asynchronous_signals() {}

// Shells know a program that Ctrl-C has ended by this status, and then stop the script that ran it.
void raise_fatal_signal(OsSignal signal) {
  exit_at_once(
      static_cast<int>(signal == OsSignal::sigint ? STATUS_CONTROL_C_EXIT : windows::status_for(signal).value_or(1)));
}

}  // namespace system
}  // namespace clause::ports
