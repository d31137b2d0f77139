// vm/erlang_ports/stream_builtins.cpp: open_port/2, and the builtins of module clause_port that control a child.
//
// Threads: the caller's.
#include "ports/os_signals.h"
#include "ports/output_stream.h"
#include "vm/code/real_paths.h"
#include "vm/context/builtin.h"
#include "vm/context/trace_hooks.h"
#include "vm/data/lists.h"
#include "vm/data/posix_error.h"
#include "vm/erlang_ports/port_table.h"
#include "vm/erlang_ports/port_terms.h"
#include "vm/erlang_ports/stream_port.h"
#include "vm/erlang_ports/terminal_port.h"
#include "vm/process/messages.h"
#include "vm/process/port_signals.h"

namespace clause {
namespace {

// Starting a child takes about as long as a time slice.
constexpr size_t kLaunchReductions = kTimeSlice / 2;

// `input` is none(), or all that the child is to get.
Result start_port(Context& context, OpenRequest request, Term input) {
  context.charge(kLaunchReductions);
  if (!has_room_for_port()) return fail("system_limit"_atom);
  const auto port = Port::create<StreamPort>(request);
  const bool starts_passive = !request.stream.active.wants_data();
  if (const int error = port->start(std::move(request))) return fail(posix_error(error));
  if (!input.is_none()) {
    // Before the port is open, so that a child that stops reading cannot close it in between.
    port->driver().write(CommandBytes(input).view());
    port->driver().close_child_input();
  }
  const Term id = port->open_for(context.id);
  link_to_port(context, id);
  if (starts_passive) port->schedule();  // {active, 0} has a notice to send, and no input need come to prompt it.
  return id;
}

// A child must not overtake what has been printed. Gives true if the caller has to wait for a reply first.
bool awaits_printed_output(Context& context) {
  if (ports::flush_output()) return false;
  ports::flush_output_before_child([pid = context.id] { reply_to(pid, "ok"_atom); });
  return true;
}

Result open_port(Context& context, Term name, Term options) {
  std::optional<OpenRequest> request = parse_open_request(name, options);
  if (!request) return badarg();
  if (request->target == OpenRequest::Target::shell_command && request->name == kTerminalDriver) {
    return context.tail_call("clause_terminal_port"_atom, "open"_atom, {});
  }
  if (request->target == OpenRequest::Target::shell_command && trace::is_driver_command(request->name)) {
    return trace::open_driver(context, request->name);
  }
  if (request->target != OpenRequest::Target::descriptors && awaits_printed_output(context)) {
    return await_reply_then_call(context, "erlang"_atom, "open_port_after_output"_atom,
                                 context.heap.tuple(name, options));
  }
  return start_port(context, std::move(*request), Term::none());
}

Result open_port_after_output(Context& context, Term /*reply*/, Tuple arguments) {
  std::optional<OpenRequest> request =
      arguments.arity() == 2 ? parse_open_request(arguments[0], arguments[1]) : std::nullopt;
  if (!request) return badarg();
  return start_port(context, std::move(*request), Term::none());
}

// Returns once a child started by the caller can no longer overtake printed text.
Result await_printed_output(Context& context) {
  return awaits_printed_output(context) ? await_reply(context) : "ok"_atom;
}

// As open_port/2, for a child whose whole input is known. With `ends_with_child`, output is not awaited from programs
// that it leaves running.
Result open_with_input(Context& context, Term name, Term options, Binary input, Boolean ends_with_child) {
  std::optional<OpenRequest> request = parse_open_request(name, options);
  if (!request || request->target == OpenRequest::Target::descriptors) return badarg();
  request->child.input_ends_with_child = ends_with_child.value;
  return start_port(context, std::move(*request), input.term());
}

ports::StreamDriver* driver_of_child(const LockedPort& port) {
  auto* const stream = port.as<StreamPort>();
  return stream != nullptr && stream->driver().child() != nullptr ? &stream->driver() : nullptr;
}

Result close_stdin(Context& /*context*/, Term name) {
  const LockedPort port(resolve_port_name(name));
  ports::StreamDriver* const driver = driver_of_child(port);
  if (driver == nullptr) return badarg();
  driver->close_child_input();
  return "ok"_atom;
}

Result kill_child(Context& /*context*/, Term name, Atom signal) {
  const std::optional<ports::OsSignal> known = ports::signal_named(atom_text(signal));
  const LockedPort port(resolve_port_name(name));
  ports::StreamDriver* const driver = driver_of_child(port);
  if (driver == nullptr || !known) return badarg();
  return driver->child()->signal_group(*known) ? "ok"_atom : fail("enotsup"_atom);
}

Result setopts(Context& /*context*/, Term name, ListElements options) {
  const LockedPort port(resolve_port_name(name));
  auto* const stream = port.as<StreamPort>();
  if (stream == nullptr) return badarg();
  ports::ActiveMode mode = stream->driver().active();
  for (const Term option : options) {
    if (!is_tagged_pair(option, "active"_atom) || !set_active_mode(mode, Tuple(option)[1])) return badarg();
  }
  stream->driver().active() = mode;
  stream->schedule();
  return "ok"_atom;
}

Result replace_packed_paths(Context& context, Binary command) {
  return make_binary(context.heap, with_real_paths(std::string(command.text())));
}

constexpr Builtin kBuiltins[] = {
    builtin<replace_packed_paths>("clause_capture", "with_real_paths"),
    builtin<open_port>("erlang", "open_port"),
    builtin<open_port_after_output>("erlang", "open_port_after_output"),
    builtin<await_printed_output>("clause_capture", "await_printed_output"),
    builtin<open_with_input>("clause_capture", "open_with_input"),
    builtin<close_stdin>("clause_port", "close_stdin"),
    builtin<kill_child>("clause_port", "kill"),
    builtin<setopts>("clause_port", "setopts"),
};
const BuiltinTable table(kBuiltins);

}  // namespace
}  // namespace clause
