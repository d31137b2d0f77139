// vm/distribution/node_builtins.cpp: what OTP's net_kernel and dist_util ask of the VM, and the builtins behind
// clause_node.
//
// Threads: any scheduler.
#include "vm/code/original_function.h"
#include "vm/data/lists.h"
#include "vm/data/maps.h"
#include "vm/distribution/nodes.h"
#include "vm/erlang_ports/port_table.h"
#include "vm/process/messages.h"
#include "vm/process/names.h"
#include "vm/socket/socket_port.h"
#include "vm/term/shorthands.h"

namespace clause::distribution {
namespace {

Term flags_term(uint64_t set) { return Term::small(static_cast<int64_t>(set)); }

// The flags that are offered and mandatory, that a carrier may add and reject, and that need packets to stay in order.
Result get_flags(Context& context) {
  return context.heap.tuple(
      "erts_dflags"_atom, flags_term(flags::kOffered), flags_term(flags::kMandatory), flags_term(flags::kOffered),
      flags_term(flags::kFragments | flags::kAtomCache | flags::kOldAtomCaches), flags_term(flags::kAtomCache));
}

Result creation(Context& /*context*/) { return Term::small(local_creation()); }

Result get_creation(Context& context) { return local_creation() == 0 ? "undefined"_atom : creation(context); }

Result name_this_node(Context& /*context*/, Atom name, Natural creation) {
  const bool is_valid = atom_text(name).find('@') != std::string_view::npos && !name.same_word("nonode@nohost"_atom) &&
                        creation.value <= UINT32_MAX;
  return is_valid && become_alive(name, static_cast<uint32_t>(creation.value)) ? Term::boolean(true) : badarg();
}

Result new_connection(Context& context, Atom node) {
  const std::shared_ptr<Connection> connection = reserve_connection(node);
  return connection != nullptr ? connection->handle(context.heap) : badarg();
}

Result abort_pending_connection(Context& /*context*/, Atom node, Term handle) {
  if (!is_tagged_pair(handle, node)) return badarg();
  const std::shared_ptr<Connection> connection = find_connection(node);
  const bool is_gone = connection == nullptr || !Tuple(handle)[1].same_word(Term::small(connection->id));
  return Term::boolean(is_gone || abort_if_pending(*connection));
}

bool establish_on_socket(const std::shared_ptr<Connection>& connection, Term id, uint64_t agreed) {
  const LockedPort port(id);
  auto* const socket = port.as<SocketPort>();
  if (socket == nullptr || !socket->can_carry_channel() || !establish(*connection, id, socket->waker(), agreed)) {
    return false;
  }
  socket->carry(connection, input_limit());
  return true;
}

// The last argument is {Flags, Creation}.
Result set_controller(Context& context, Atom node, Term controller, Tuple agreed) {
  const std::shared_ptr<Connection> connection = find_connection(node);
  if (connection == nullptr || agreed.arity() < 2 || !Natural::accepts(agreed[0])) return badarg();
  const uint64_t set = Natural(agreed[0]).value;
  const bool is_up = controller.is_local_pid() ? establish(*connection, controller, {}, set)
                                               : establish_on_socket(connection, controller, set);
  if (!is_up) return badarg();
  if (const Term kernel = find_name("net_kernel"_atom); kernel.is_local_pid()) {
    send_message(kernel, context.heap.tuple("dist_ctrlr"_atom, controller, node.term(), context.id));
  }
  return connection->handle(context.heap);
}

// Each as {Node, Id, visible | hidden | pending, Controller | undefined}, oldest first.
Result connections(Context& context) {
  std::vector<std::shared_ptr<Connection>> all = all_connections();
  std::ranges::sort(all, {}, [](const auto& connection) { return connection->id; });
  ListBuilder list(context.heap);
  for (const std::shared_ptr<Connection>& connection : all) {
    const LockedConnection state(*connection);
    const bool is_up = state->phase == Connection::Phase::up;
    const Term type = state->is_visible() ? "visible"_atom : "hidden"_atom;
    list.push(context.heap.tuple(connection->node, Term::small(connection->id), is_up ? type : "pending"_atom,
                                 is_up ? state->controller : "undefined"_atom));
  }
  return list.finish();
}

// Gives false if this node is not alive.
Result monitor_node(Context& context, Atom node, Boolean on) {
  if (on.value) {
    if (with_connection(node, [&](auto& state) { state.ties.monitor_node(context.id, true); }))
      return Term::boolean(true);
    if (awaits_name()) send_message(context.id, context.heap.tuple("nodedown"_atom, node.term()));
  } else if (const auto connection = find_connection(node)) {
    LockedConnection(*connection)->ties.monitor_node(context.id, false);
  }
  return Term::boolean(awaits_name() || !local_node().same_word("nonode@nohost"_atom));
}

bool read_option(Term key, Term value, Subscription& wish) {
  if (key.same_word("node_type"_atom)) {
    wish.with_type = true;
    wish.of_visible = value.same_word("visible"_atom) || value.same_word("all"_atom);
    wish.of_hidden = value.same_word("hidden"_atom) || value.same_word("all"_atom);
    return wish.of_visible || wish.of_hidden;
  }
  if (key.same_word("list"_atom)) {
    wish.as_map = !value.is_true();
  } else if (key.same_word("nodedown_reason"_atom)) {
    wish.with_reason = value.is_true();
  } else if (key.same_word("connection_id"_atom)) {
    wish.with_id = value.is_true();
  } else {
    return false;
  }
  return value.is_boolean();
}

// The process flag `monitor_nodes` or {monitor_nodes, Options}.
Result monitor_nodes(Context& context, Term flag, Boolean on) {
  Subscription wish;
  if (flag.is_tuple_of(2)) {
    if (!Tuple(flag)[1].is_map()) return badarg();
    wish.as_map = true;
    for (const auto [key, value] : Map(Tuple(flag)[1])) {
      if (!read_option(key, value, wish)) return badarg();
    }
  }
  return natural(set_subscription(context.id, wish, on.value));
}

Result set_busy_limit(Context& /*context*/, Natural bytes) {
  busy_limit = bytes.value;
  return "ok"_atom;
}

// What net_kernel:start/2 calls. The services that a node needs must run before kernel's supervisor is kept busy.
Result start_network(Context& context, Term options) {
  return context.tail_call("clause_node"_atom, "start"_atom, {options});
}

Result start_supervisor(Context& context, Term options) {
  return call_original(context, "erl_distribution"_atom, "start"_atom, {&options, 1});
}

// OTP's erts_internal cannot be loaded in embedded mode.
Result is_name_dynamic(Context& /*context*/) { return Term::boolean(has_dynamic_name); }

Result set_name_dynamic(Context& /*context*/, Boolean is_dynamic) {
  has_dynamic_name = is_dynamic.value;
  return "ok"_atom;
}

// These functions of net_kernel belong to the .cbc format, so a file without OTP's libraries has them too.
Result of_net_kernel(Context& context, Term name, std::initializer_list<Term> arguments = {}) {
  if (load_directly("net_kernel"_atom) == nullptr) return context.tail_call("clause_no_network"_atom, name, arguments);
  return call_original(context, "net_kernel"_atom, name, arguments);
}

Result async_disconnect(Context& context, Term node) { return of_net_kernel(context, "async_disconnect"_atom, {node}); }
Result epmd_module(Context& context) { return of_net_kernel(context, "epmd_module"_atom); }
Result longnames(Context& context) { return of_net_kernel(context, "longnames"_atom); }
Result nodename(Context& context) { return of_net_kernel(context, "nodename"_atom); }

constexpr Builtin kBuiltins[] = {
    builtin<async_disconnect>("net_kernel", "async_disconnect"),
    builtin<epmd_module>("net_kernel", "epmd_module"),
    builtin<longnames>("net_kernel", "longnames"),
    builtin<nodename>("net_kernel", "nodename"),
    builtin<is_name_dynamic>("erts_internal", "dynamic_node_name"),
    builtin<set_name_dynamic>("erts_internal", "dynamic_node_name"),
    builtin<get_flags>("erts_internal", "get_dflags"),
    builtin<get_creation>("erts_internal", "get_creation"),
    builtin<new_connection>("erts_internal", "new_connection"),
    builtin<abort_pending_connection>("erts_internal", "abort_pending_connection"),
    builtin<name_this_node>("erlang", "setnode"),
    builtin<set_controller>("erlang", "setnode"),
    builtin<start_network>("erl_distribution", "start"),
    builtin<start_supervisor>("clause_node", "start_supervisor"),
    builtin<creation>("clause_node", "creation"),
    builtin<connections>("clause_node", "connections"),
    builtin<monitor_node>("clause_node", "monitor_node"),
    builtin<monitor_nodes>("clause_node", "monitor_nodes"),
    builtin<set_busy_limit>("clause_node", "set_busy_limit"),
};
const BuiltinTable table(kBuiltins);

}  // namespace
}  // namespace clause::distribution
