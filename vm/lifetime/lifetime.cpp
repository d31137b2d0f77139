// vm/lifetime/lifetime.cpp: the steps of the VM's end, and the builtins that start it.
//
// Threads: the steps run on the thread that halts the VM. Where the end has a time limit, another thread keeps it.
#include "vm/lifetime/lifetime.h"

#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <thread>

#include "ports/descriptors.h"
#include "ports/doomed_group.h"
#include "ports/exit_delay.h"
#include "ports/file_change.h"
#include "ports/open_file.h"
#include "ports/output_stream.h"
#include "ports/this_program.h"
#include "ports/threads.h"
#include "vm/context/builtin.h"
#include "vm/data/bitstrings.h"
#include "vm/erlang_ports/port.h"
#include "vm/erlang_ports/port_table.h"
#include "vm/erlang_ports/signal_target.h"
#include "vm/lifetime/os_signals.h"
#include "vm/lifetime/program_files.h"
#include "vm/nif/halting.h"
#include "vm/scheduler/scheduler.h"
#include "vm/scheduler/system.h"

namespace clause {
namespace {

using ports::OsSignal;

constexpr std::chrono::seconds kPatienceWithBlockedOutput{1};
constexpr int kMessageStatus = 1;
constexpr int kFlushTimeoutStatus = 255;

std::atomic<bool> halting{false};
std::atomic<bool> hurried{false};
std::atomic<bool> ending_by_signal{false};
std::atomic<OsSignal> fatal_signal{OsSignal::none};

void close_all_ports() {
  halting = true;
  for (const Term id : all_ports()) {
    if (const LockedPort port{id}) port->close_silently();
  }
}

// No time limit applies to this. Two threads may do it at once.
void finish_regular_files() {
  Scheduler::stop_all();
  ports::OpenFile::flush_regular_files();
  ports::FileChange::finish_all();
}

void flush_files_and_output() {
  if (!hurried) nif::halt_libraries();
  finish_regular_files();
  if (!hurried) ports::OpenFile::flush_streams();
  const int output_error = hurried ? ports::flush_printed_text_at_exit() : ports::flush_output_at_exit();
  // The program can no longer be told of a failed write, so the user is.
  for (const int error : {ports::OpenFile::unreported_loss(), output_error}) {
    if (error == 0) continue;
    std::fprintf(stderr, "clause-vm: output was lost: %s\n", std::strerror(error));
    fail_halt();
  }
}

void wait_for_closed_ports() {
  if (!hurried) ports::ExitDelay::wait_out();
  if (fatal_signal != OsSignal::none) ports::die_by_signal(fatal_signal);
  if (ports::has_reader_gone()) ports::die_by_signal(OsSignal::sigpipe);
  ports::prepare_to_exit();
}

Result halt(Context& /*context*/, Natural status, Boolean flush) {
  if (flush.value) halt_system(static_cast<int>(status.value));
  halt_in_a_hurry(static_cast<int>(status.value));
}

Result halt_with_message(Context& /*context*/, Binary message) {
  prepare_to_halt();
  static_cast<void>(std::fwrite(message.data(), 1, message.size(), stderr));
  ports::system::exit_at_once(kMessageStatus);
}

Result abort(Context& /*context*/) {
  hurried = true;
  prepare_to_halt();
  std::abort();
}

// The schedulers have stopped while output is flushed, so the limit needs a thread of its own.
Result limit_halt(Context& /*context*/, Natural milliseconds) {
  ports::start_background_thread([limit = std::chrono::milliseconds(milliseconds.value)] {
    std::this_thread::sleep_for(limit);
    finish_regular_files();
    ports::prepare_to_exit();
    ports::system::exit_at_once(kFlushTimeoutStatus);
  });
  return "ok"_atom;
}

constexpr Builtin kBuiltins[] = {
    builtin<halt>("clause_system", "halt"),
    builtin<halt_with_message>("clause_system", "halt_with_message"),
    builtin<abort>("clause_system", "abort"),
    builtin<limit_halt>("clause_system", "limit_halt"),
};
const BuiltinTable table(kBuiltins);

}  // namespace

void start_ports() {
  ports::system::prepare_descriptors();
  install_port_signal_target();
  add_halt_hook(HaltStage::close_ports, close_all_ports);
  add_halt_hook(HaltStage::flush_output, flush_files_and_output);
  add_halt_hook(HaltStage::last, wait_for_closed_ports);
  take_os_signals();
  start_guarding_files();
}

void halt_in_a_hurry(int status) {
  hurried = true;
  halt_system(status);
}

// The halt has a thread of its own, since blocked output, or a halt already under way, may hold it up for ever.
void end_by_signal(OsSignal signal) {
  set_fatal_signal(signal);
  ending_by_signal = true;
  const auto keep_time = [signal] {
    finish_regular_files();
    std::this_thread::sleep_for(kPatienceWithBlockedOutput);
    ports::die_by_signal(signal);
  };
  if (ports::start_background_thread(prepare_to_halt) && ports::start_background_thread(keep_time)) return;
  finish_regular_files();
  ports::flush_output_at_exit(kPatienceWithBlockedOutput);
  ports::die_by_signal(signal);
}

bool is_ending_by_signal() { return ending_by_signal; }

void set_fatal_signal(OsSignal signal) { fatal_signal = signal; }

bool is_halting() { return halting; }

}  // namespace clause
