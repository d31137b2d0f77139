// vm/system/lifetime.cpp: closing the ports when the program ends, and the signals that end it or that it handles.
//
// Threads: signals are acted on by the signal thread, or for SIGCHLD the I/O thread. Ports are closed by the thread
// that halts the VM.
#include "vm/system/lifetime.h"

#include <array>
#include <csignal>
#include <system_error>
#include <thread>

#include "ports/child.h"
#include "ports/doomed_group.h"
#include "ports/exit_delay.h"
#include "ports/os_signals.h"
#include "ports/output_stream.h"
#include "ports/signals_blocked.h"
#include "vm/exec/builtin.h"
#include "vm/observe/state_report.h"
#include "vm/port/port.h"
#include "vm/port/port_table.h"
#include "vm/port/signal_target.h"
#include "vm/process/messages.h"
#include "vm/process/names.h"
#include "vm/scheduler/system.h"

namespace clause {
namespace {

using ports::SignalAction;

constexpr std::chrono::seconds kPatienceWithBlockedOutput{1};

std::array<std::atomic<bool>, NSIG> handled_by_program;

bool ends_in_order(int signal) { return signal == SIGINT || signal == SIGTERM || signal == SIGHUP; }

void close_all_ports() {
  for (const Term id : all_ports()) {
    if (const LockedPort port{id}) port->close_silently();
  }
}

void wait_for_closed_ports() {
  ports::ExitDelay::wait_out();
  ports::DoomedGroup::end_all_and_wait();
}

// The halt runs on a thread of its own, since blocked output, or a halt already under way, may hold it up for ever.
[[noreturn]] void end_by_signal(int signal) {
  try {
    const ports::SignalsBlocked blocked;
    std::thread([signal] {
      prepare_to_halt();
      ports::die_by_signal(signal);
    }).detach();
    std::this_thread::sleep_for(kPatienceWithBlockedOutput);
  } catch (const std::system_error&) {
    ports::flush_output_at_exit(kPatienceWithBlockedOutput);
  }
  ports::die_by_signal(signal);
}

void on_signal(int signal) {
  if (handled_by_program[signal].load()) {
    const Term server = find_name("erl_signal_server"_atom);
    Heap scratch;
    if (server.is_local_pid()) send_message(server, scratch.tuple("notify"_atom, intern(ports::signal_name(signal))));
  } else if (ends_in_order(signal)) {
    end_by_signal(signal);
  } else if (signal == SIGQUIT) {
    report_state("SIGQUIT: these are the processes and ports");
  }
}

// os:set_signal/2, once erl_signal_server runs.
Result set_signal_action(Context& context, Atom name, Term option) {
  const bool handle = option.same_word("handle"_atom);
  const bool ignore = option.same_word("ignore"_atom);
  const std::optional<int> signal = ports::signal_number(atom_text(name));
  if (!signal || !ports::program_may_handle(*signal)) return badarg();
  if (!handle && !ignore && !option.same_word("default"_atom)) {
    return context.bad_option();
  }

  handled_by_program[*signal].store(handle);
  if (*signal == SIGCHLD) {
    ports::Child::observe_all([] { on_signal(SIGCHLD); });
  } else if (ignore) {
    ports::set_signal_action(*signal, SignalAction::ignore);
  } else {
    const bool reported = handle || ends_in_order(*signal) || *signal == SIGQUIT;
    ports::set_signal_action(*signal, reported ? SignalAction::report : SignalAction::system);
  }
  return "ok"_atom;
}

constexpr Builtin kBuiltins[] = {builtin<set_signal_action>("os", "set_signal_action")};
const BuiltinTable table(kBuiltins);

}  // namespace

void start_ports() {
  ports::system::prepare_descriptors();
  install_port_signal_target();
  add_halt_hook(HaltStage::close_ports, close_all_ports);
  add_halt_hook(HaltStage::last, wait_for_closed_ports);

  // A failed write is reported to its port instead.
  ports::set_signal_action(SIGPIPE, SignalAction::ignore);
  ports::set_signal_action(SIGXFSZ, SignalAction::ignore);
  ports::start_signal_thread(on_signal);
  ports::set_signal_action(SIGINT, SignalAction::report);
  ports::set_signal_action(SIGTERM, SignalAction::report);
  ports::set_signal_action(SIGQUIT, SignalAction::report);
  if (!ports::is_signal_ignored(SIGHUP)) ports::set_signal_action(SIGHUP, SignalAction::report);  // As under nohup.
}

}  // namespace clause
