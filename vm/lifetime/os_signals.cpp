// vm/lifetime/os_signals.cpp: passes signals to erl_signal_server, or ends the VM for them.
//
// Threads: see the header. The builtins run on any scheduler.
#include "vm/lifetime/os_signals.h"

#include <array>
#include <atomic>

#include "ports/child.h"
#include "ports/mapping_guard.h"
#include "ports/os_signals.h"
#include "vm/code/services.h"
#include "vm/context/builtin.h"
#include "vm/context/process_hooks.h"
#include "vm/lifetime/lifetime.h"
#include "vm/observe/state_report.h"
#include "vm/process/messages.h"
#include "vm/process/names.h"
#include "vm/process/process.h"
#include "vm/process/spawn.h"

namespace clause {
namespace {

using ports::OsSignal;
using ports::SignalAction;
using enum OsSignal;

// What the program has told os:set_signal/2.
enum class Wish : uint8_t { none, handle, other };
std::array<std::atomic<Wish>, ports::kOsSignalCount> wishes;

std::atomic<Wish>& wish_for(OsSignal signal) { return wishes[static_cast<size_t>(signal)]; }

std::atomic<bool> runs_as_service{false};
std::atomic<bool> stopping_for_signal{false};

bool ends_the_vm(OsSignal signal) { return signal == sigint || signal == sigterm || signal == sighup; }

// Until kernel has started there is no application to stop, no logger to flush and no handler to tell.
bool has_kernel() { return !is_service_name("application_controller"_atom); }

// Calls clause_exit:signalled/1 in a new process, or ends the VM if there can be none.
void handle_in_process(OsSignal signal) {
  const auto start = [signal](Context* init) {
    const Term name = intern(ports::signal_name(signal));
    Heap scratch;
    Process* const process =
        init != nullptr ? create_process(&Process::of(*init), "clause_exit"_atom, "signalled"_atom, scratch.list(name))
                        : nullptr;
    process != nullptr ? start_process(*process) : end_by_signal(signal);
  };
  const Term init = find_name("init"_atom);
  init.is_local_pid() ? run_on_process(init, start) : end_by_signal(signal);
}

// Gives false if the server does not run.
bool notify_server(OsSignal signal) {
  if (is_service_name("erl_signal_server"_atom)) return false;
  const Term server = find_name("erl_signal_server"_atom);
  Heap scratch;
  return server.is_local_pid() &&
         send_message(server, scratch.tuple("notify"_atom, intern(ports::signal_name(signal))));
}

void pass_to_server(OsSignal signal) {
  if (notify_server(signal)) return;
  const bool has_started = !is_service_name("erl_signal_server"_atom);
  if (!has_started && (has_kernel() || runs_as_service)) return handle_in_process(signal);
  // A program may be replacing the server. Only a request to end is heeded then, unless the program has asked for it.
  const bool is_dropped = wish_for(signal) == Wish::handle || (has_started && !ends_the_vm(signal));
  if (!is_dropped) end_by_signal(signal);
}

// Each further signal skips a step: first the applications' stop, then the wait for files and output.
void on_ending_signal(OsSignal signal) {
  if (is_ending_by_signal()) ports::die_by_signal(signal);
  const Wish wish = wish_for(signal);
  const bool is_for_server = wish == Wish::handle || (wish == Wish::none && signal == sigterm);
  if (is_for_server && !stopping_for_signal && !is_halting() && (has_kernel() || runs_as_service)) {
    ports::merge_repeats(signal);
    is_halting() ? end_by_signal(signal) : pass_to_server(signal);
  } else {
    end_by_signal(signal);
    ports::merge_repeats(signal);
  }
}

void on_closed_pipe() {
  if (is_halting() || is_ending_by_signal() || stopping_for_signal) return;
  has_kernel() ? handle_in_process(sigpipe) : end_by_signal(sigpipe);
}

void on_signal(OsSignal signal) {
  const Wish wish = wish_for(signal);
  if (signal == sigio) {
    ports::copy_mappings_for_writers();
  } else if (signal == sigpipe) {
    on_closed_pipe();
  } else if (ends_the_vm(signal)) {
    on_ending_signal(signal);
  } else if (wish == Wish::handle) {
    notify_server(signal);
  } else if (signal == sigquit) {
    report_state("SIGQUIT: these are the processes and ports");
    if (wish == Wish::none) notify_server(signal);
  } else if (signal == sigusr1) {
    wish == Wish::none ? pass_to_server(signal) : end_by_signal(signal);
  }
}

// os:set_signal/2, once erl_signal_server runs.
Result set_signal_action(Context& context, Atom name, Term option) {
  const bool handle = option.same_word("handle"_atom);
  const bool ignore = option.same_word("ignore"_atom);
  const std::optional<OsSignal> signal = ports::signal_named(atom_text(name));
  if (!signal || !ports::program_may_handle(*signal)) return badarg();
  if (!handle && !ignore && !option.same_word("default"_atom)) return context.bad_option();

  wish_for(*signal) = handle ? Wish::handle : Wish::other;
  if (*signal == sigchld) {
    ports::Child::observe_others([] { on_signal(sigchld); });
  } else if (ignore) {
    ports::system::set_signal_action(*signal, SignalAction::ignore);
  } else {
    const bool reported = handle || ends_the_vm(*signal) || *signal == sigquit || *signal == sigusr1;
    ports::system::set_signal_action(*signal, reported ? SignalAction::report : SignalAction::system);
  }
  return "ok"_atom;
}

Result was_asked_for(Context& /*context*/, Atom name) {
  const std::optional<OsSignal> signal = ports::signal_named(atom_text(name));
  return Term::boolean(signal && wish_for(*signal) == Wish::handle);
}

Result list_processes(Context& /*context*/) {
  report_state("these are the processes and ports");
  return "ok"_atom;
}

Result run_as_service(Context& /*context*/) {
  runs_as_service = true;
  return "ok"_atom;
}

Result is_service(Context& /*context*/) { return Term::boolean(runs_as_service); }

Result begin_stop(Context& /*context*/, Atom name) {
  if (Term(name).same_word("sigterm"_atom) && !runs_as_service) set_fatal_signal(sigterm);
  stopping_for_signal = true;
  return "ok"_atom;
}

Result is_stopping_for_signal(Context& /*context*/) { return Term::boolean(stopping_for_signal); }

constexpr Builtin kBuiltins[] = {
    builtin<set_signal_action>("os", "set_signal_action"),
    builtin<was_asked_for>("clause_exit", "was_asked_for"),
    builtin<list_processes>("clause_exit", "list_processes"),
    builtin<run_as_service>("clause_exit", "run_as_service"),
    builtin<is_service>("clause_exit", "is_service"),
    builtin<begin_stop>("clause_exit", "begin_stop"),
    builtin<is_stopping_for_signal>("clause_exit", "is_stopping_for_signal"),
};
const BuiltinTable table(kBuiltins);

}  // namespace

void take_os_signals() {
  // A failed write is reported to its port instead.
  ports::system::set_signal_action(sigpipe, SignalAction::ignore);
  ports::system::set_signal_action(sigxfsz, SignalAction::ignore);
  ports::start_signal_thread(on_signal);
  // It may get a handler later, which must not run on the stack of a process.
  if (ports::has_signal_thread()) ports::system::block_signal(sigtstp);
  for (const OsSignal signal : {sigint, sigterm, sigquit, sigusr1})
    ports::system::set_signal_action(signal, SignalAction::report);
  if (!ports::system::is_signal_ignored(sighup))
    ports::system::set_signal_action(sighup, SignalAction::report);  // As under nohup.
}

}  // namespace clause
