// ports/os_signals.cpp: the signal thread.
//
// Threads: a handler only sets a flag, which the signal thread clears as it reports the signal.
#include "ports/os_signals.h"

#include <array>
#include <atomic>
#include <thread>

#include "ports/doomed_group.h"
#include "ports/memory_file.h"
#include "ports/terminal.h"
#include "ports/threads.h"

namespace clause::ports {
namespace {

struct Description {
  std::string_view name;
  bool program_may_handle;
};

#define CLAUSE_DESCRIPTION(name, macro, may_handle) {#name, may_handle},
constexpr Description kSignals[] = {{}, CLAUSE_OS_SIGNALS(CLAUSE_DESCRIPTION)};
#undef CLAUSE_DESCRIPTION

Semaphore* arrivals = nullptr;  // Null without a signal thread.
std::array<std::atomic<bool>, kOsSignalCount> pending;

[[noreturn]] void take_signals(Semaphore& semaphore, void (*report)(OsSignal signal)) {
  system::take_signals_here();
  for (;;) {
    semaphore.wait();
    for (size_t index = 0; index < pending.size(); ++index) {
      if (pending[index].exchange(false)) report(static_cast<OsSignal>(index));
    }
  }
}

}  // namespace

std::optional<OsSignal> signal_named(std::string_view name) {
  for (size_t index = 1; index < kOsSignalCount; ++index) {
    if (kSignals[index].name == name) return static_cast<OsSignal>(index);
  }
  return std::nullopt;
}

std::string_view signal_name(OsSignal signal) { return kSignals[static_cast<size_t>(signal)].name; }

bool program_may_handle(OsSignal signal) { return kSignals[static_cast<size_t>(signal)].program_may_handle; }

void start_signal_thread(void (*report)(OsSignal signal)) {
  static Semaphore semaphore;
  arrivals = &semaphore;
  if (!start_background_thread([report] { take_signals(semaphore, report); })) arrivals = nullptr;
}

bool has_signal_thread() { return arrivals != nullptr; }

void report_signal(OsSignal signal) {
  if (!has_signal_thread()) die_by_signal(signal);
  pending[static_cast<size_t>(signal)].store(true);
  arrivals->post();
}

void merge_repeats(OsSignal signal) {
  std::this_thread::sleep_for(std::chrono::milliseconds(20));
  pending[static_cast<size_t>(signal)].store(false);
}

void prepare_to_exit() {
  restore_terminal();
  DoomedGroup::end_all_and_wait();
  remove_memory_files();
}

void die_by_signal(OsSignal signal) {
  prepare_to_exit();
  system::raise_fatal_signal(signal);
}

}  // namespace clause::ports
