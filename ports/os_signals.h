// ports/os_signals.h: the signals that the program receives, and their names. On Windows, Ctrl-C is SIGINT; Ctrl-Break,
// the closing of the console and a shutdown are SIGTERM; and no other comes from outside.
//
// Threads: one thread exists only to take signals, so that no other is ever interrupted by one. All others block them.
// It leaves SIGCHLD blocked too, for the reaper of children.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

// Each signal's name in Erlang and in C, and whether a program may handle it. It may not handle SIGKILL, nor those that
// report a fault or that the VM depends on. OTP accepts SIGSTOP, to no effect.
#define CLAUSE_OS_SIGNALS(X)     \
  X(sighup, SIGHUP, true)        \
  X(sigint, SIGINT, true)        \
  X(sigquit, SIGQUIT, true)      \
  X(sigill, SIGILL, false)       \
  X(sigtrap, SIGTRAP, false)     \
  X(sigabrt, SIGABRT, true)      \
  X(sigbus, SIGBUS, false)       \
  X(sigfpe, SIGFPE, false)       \
  X(sigkill, SIGKILL, false)     \
  X(sigusr1, SIGUSR1, true)      \
  X(sigsegv, SIGSEGV, false)     \
  X(sigusr2, SIGUSR2, true)      \
  X(sigpipe, SIGPIPE, false)     \
  X(sigalrm, SIGALRM, true)      \
  X(sigterm, SIGTERM, true)      \
  X(sigchld, SIGCHLD, true)      \
  X(sigcont, SIGCONT, true)      \
  X(sigstop, SIGSTOP, true)      \
  X(sigtstp, SIGTSTP, true)      \
  X(sigttin, SIGTTIN, false)     \
  X(sigttou, SIGTTOU, false)     \
  X(sigurg, SIGURG, false)       \
  X(sigxcpu, SIGXCPU, false)     \
  X(sigxfsz, SIGXFSZ, false)     \
  X(sigvtalrm, SIGVTALRM, false) \
  X(sigprof, SIGPROF, false)     \
  X(sigwinch, SIGWINCH, true)    \
  X(sigio, SIGIO, false)         \
  X(sigsys, SIGSYS, false)

namespace clause::ports {

#define CLAUSE_ENUMERATOR(name, ...) name,
enum class OsSignal : uint8_t { none, CLAUSE_OS_SIGNALS(CLAUSE_ENUMERATOR) };
#undef CLAUSE_ENUMERATOR
inline constexpr size_t kOsSignalCount = static_cast<size_t>(OsSignal::sigsys) + 1;

// Names are those of os:set_signal/2, such as "sigterm".
std::optional<OsSignal> signal_named(std::string_view name);
std::string_view signal_name(OsSignal signal);
bool program_may_handle(OsSignal signal);

// Called once. `report` is called on the new thread, outside any handler.
// If the system has no thread to give, signals that were to be reported keep their usual effect.
void start_signal_thread(void (*report)(OsSignal signal));
bool has_signal_thread();

// Acts as if the signal had come. It does not wait, and any lock may be held.
void report_signal(OsSignal signal);

// For `report`: waits a moment, and forgets the same signal if it came again meanwhile. timeout(1) and other wrappers
// send one signal both to a program and to its group.
void merge_repeats(OsSignal signal);

enum class SignalAction : uint8_t { system, ignore, report };

// The last step of every way out: restores the terminal, and ends the children that must not outlive the program. Any
// thread may call this, whatever port locks it holds.
void prepare_to_exit();

// Does that, and ends the program so that its parent sees this signal as the cause.
[[noreturn]] void die_by_signal(OsSignal signal);

namespace system {

// Without a signal thread, `report` is as `system`.
void set_signal_action(OsSignal signal, SignalAction action);
bool is_signal_ignored(OsSignal signal);

// Each of these is for the calling thread, and those that it goes on to start.
void take_signals_here();
void block_signal(OsSignal signal);
// Native code runs on the stacks of processes, which have no room for a signal's frame.
void block_asynchronous_signals();

[[noreturn]] void raise_fatal_signal(OsSignal signal);

}  // namespace system

}  // namespace clause::ports
