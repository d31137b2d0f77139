// vm/erlang_ports/port_builtins.cpp: the builtins of module erlang that work on a port of any kind.
//
// Threads: the caller's. The port's lock is let go before the caller handles its own signals.
#include "vm/context/builtin.h"
#include "vm/context/trace_hooks.h"
#include "vm/data/external_identities.h"
#include "vm/data/integers.h"
#include "vm/data/lists.h"
#include "vm/erlang_ports/port.h"
#include "vm/erlang_ports/port_table.h"
#include "vm/erlang_ports/port_terms.h"
#include "vm/erlang_ports/terminal_port.h"
#include "vm/process/messages.h"
#include "vm/process/port_signals.h"

namespace clause {
namespace {

// For a builtin that may have signalled its own caller.
Result succeed(Context& context) { return handle_own_signals(context) ? Term::boolean(true) : Context::stop(); }

Result port_command_with(Context& context, Term name, Term data, ListElements flags) {
  bool suspends = true;
  bool forced = false;
  for (const Term flag : flags) {
    if (flag.same_word("nosuspend"_atom)) {
      suspends = false;
    } else if (flag.same_word("force"_atom)) {
      forced = true;
    } else {
      return badarg();
    }
  }
  const CommandBytes bytes(data);
  context.charge(bytes.reductions());
  {
    const LockedPort port(resolve_port_name(name));
    if (!port || !bytes.valid()) return badarg();
    if (forced) return fail("notsup"_atom);
    if (!port->command(bytes.view(), suspends ? context.id : Term::none())) {
      if (!suspends) return Term::boolean(false);
      return suspend_sender(context, "erlang"_atom, "port_command"_atom, {port->id(), data});
    }
    if (port->is_open()) return Term::boolean(true);
  }
  return succeed(context);
}

Result port_command(Context& context, Term name, Term data) {
  return port_command_with(context, name, data, ListElements(Term::nil()));
}

Result port_close(Context& context, Term name) {
  {
    const LockedPort port(resolve_port_name(name));
    if (!port) return badarg();
    if (trace::watches(port->id())) trace::port_received(port->id(), context.id, "close"_atom);
    port->close("normal"_atom);
  }
  return succeed(context);
}

Result port_connect(Context& context, Term name, LocalPid pid) {
  {
    const LockedPort port(resolve_port_name(name));
    if (!port || !send_link_from_port(port->id(), pid)) return badarg();
    port->link(pid);
    if (trace::watches(port->id()))
      trace::port_received(port->id(), context.id, context.heap.tuple("connect"_atom, pid.term()));
    port->set_owner(pid);
  }
  return succeed(context);
}

// Of the ports that open_port/2 offers, only the terminal's and a trace file's have control operations.
Result port_control(Context& context, Term name, Term operation, Term data) {
  const bool is_terminal = LockedPort(resolve_port_name(name)).as<TerminalPort>() != nullptr;
  if (!is_terminal) return trace::control_driver(context, resolve_port_name(name), operation);
  return context.tail_call("clause_terminal_port"_atom, "control"_atom, {operation, data});
}

Result port_call_with(Context& /*context*/, Term /*port*/, Term /*operation*/, Term /*data*/) { return badarg(); }
Result port_call(Context& /*context*/, Term /*port*/, Term /*data*/) { return badarg(); }

Result port_set_data(Context& /*context*/, Term name, Term data) {
  const LockedPort port(resolve_port_name(name));
  if (!port) return badarg();
  port->user_data() = Parcel(data);
  return Term::boolean(true);
}

Result port_get_data(Context& context, Term name) {
  const LockedPort port(resolve_port_name(name));
  if (!port) return badarg();
  return port->user_data().term().is_none() ? "undefined"_atom : port->user_data().copy_to(context.heap);
}

Result open_ports(Context& context) { return context.heap.list_of(all_ports()); }

Term watchers(Heap& heap, const Port& port) {
  ListBuilder pids(heap);
  for (const Port::Monitor& monitor : port.monitors()) pids.push(monitor.watcher);
  return pids.finish();
}

struct InfoItem {
  std::string_view name;
  Term (*value)(Heap& heap, Port& port);  // Gives none() to be left out.
};

constexpr size_t kItemsShownByDefault = 8;
constexpr InfoItem kInfoItems[] = {
    {"registered_name", [](Heap&, Port& port) { return port.registered_name(); }},
    {"name", [](Heap& heap, Port& port) { return port.describe(heap); }},
    {"links", [](Heap& heap, Port& port) { return heap.list_of(port.links()); }},
    {"id", [](Heap& heap, Port& port) { return make_unsigned(heap, port.id().identity_number()); }},
    {"connected", [](Heap&, Port& port) { return port.owner(); }},
    {"input", [](Heap& heap, Port& port) { return make_unsigned(heap, port.driver().bytes_read()); }},
    {"output", [](Heap& heap, Port& port) { return make_unsigned(heap, port.driver().bytes_accepted()); }},
    {"os_pid", [](Heap&, Port& port) { return port.os_pid(); }},
    {"monitors", [](Heap&, Port&) { return Term::nil(); }},  // A port watches nothing.
    {"monitored_by", [](Heap& heap, Port& port) { return watchers(heap, port); }},
    {"queue_size", [](Heap& heap, Port& port) { return make_unsigned(heap, port.driver().queue_size()); }},
    {"memory", [](Heap& heap, Port& port) { return make_unsigned(heap, sizeof port + port.driver().queue_size()); }},
    {"locking", [](Heap&, Port&) { return "port_level"_atom; }},
    {"parallelism", [](Heap&, Port&) { return Term::boolean(false); }},
};

bool can_name_local_port(Term term) {
  return term.is_atom() || (term.is_port() && node_of(term).same_word(local_node()));
}

Result port_info(Context& context, Term name) {
  if (!can_name_local_port(name)) return badarg();
  const LockedPort port(resolve_port_name(name));
  if (!port) return "undefined"_atom;
  ListBuilder items(context.heap);
  for (const InfoItem& item : std::span(kInfoItems).first(kItemsShownByDefault)) {
    const Term value = item.value(context.heap, *port);
    if (!value.is_none()) items.push(context.heap.tuple(intern(item.name), value));
  }
  return items.finish();
}

Result port_info_item(Context& context, Term name, Atom key) {
  if (!can_name_local_port(name)) return badarg();
  const LockedPort port(resolve_port_name(name));
  if (!port) return "undefined"_atom;
  for (const InfoItem& item : kInfoItems) {
    if (item.name != atom_text(key)) continue;
    const Term value = item.value(context.heap, *port);
    return value.is_none() ? Term::nil() : context.heap.tuple(key.term(), value);
  }
  return badarg();
}

constexpr Builtin kBuiltins[] = {
    builtin<port_command>("erlang", "port_command"),   builtin<port_command_with>("erlang", "port_command"),
    builtin<port_close>("erlang", "port_close"),       builtin<port_connect>("erlang", "port_connect"),
    builtin<port_control>("erlang", "port_control"),   builtin<port_call_with>("erlang", "port_call"),
    builtin<port_call>("erlang", "port_call"),         builtin<port_set_data>("erlang", "port_set_data"),
    builtin<port_get_data>("erlang", "port_get_data"), builtin<open_ports>("erlang", "ports"),
    builtin<port_info>("erlang", "port_info"),         builtin<port_info_item>("erlang", "port_info"),
};
const BuiltinTable table(kBuiltins);

}  // namespace
}  // namespace clause
