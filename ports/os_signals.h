// ports/os_signals.h: the signals that the program receives, and their names.
//
// Threads: one thread exists only to take signals, so that no other is ever interrupted by one. All others block them.
// It leaves SIGCHLD blocked too, for the reaper of children.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace clause::ports {

// Names are those of os:set_signal/2, such as "sigterm".
std::optional<int> signal_number(std::string_view name);
std::string_view signal_name(int number);
// False for SIGKILL, and for signals that report a fault or that the VM depends on. OTP accepts SIGSTOP, to no effect.
bool program_may_handle(int number);

// Called once. `report` is called on the new thread, outside any handler.
// If the system has no thread to give, signals that were to be reported keep their usual effect.
void start_signal_thread(void (*report)(int number));
bool has_signal_thread();

// Acts as if the signal had come. It does not wait, and any lock may be held.
void report_signal(int number);

// For `report`: waits a moment, and forgets the same signal if it came again meanwhile. timeout(1) and other wrappers
// send one signal both to a program and to its group.
void merge_repeats(int number);

enum class SignalAction : uint8_t { system, ignore, report };
void set_signal_action(int number, SignalAction action);
bool is_signal_ignored(int number);

// The last step of every way out: restores the terminal, and ends the children that must not outlive the program. Any
// thread may call this, whatever port locks it holds.
void prepare_to_exit();

// Does that, and ends the program so that its parent sees this signal as the cause.
[[noreturn]] void die_by_signal(int number);

}  // namespace clause::ports
