// vm/distribution/controller_builtins.cpp: erlang:dist_ctrl_*, by which a process carries a connection's packets, as
// for TLS.
//
// Threads: any scheduler.
#include "vm/context/yielding.h"
#include "vm/data/bitstrings.h"
#include "vm/distribution/nodes.h"
#include "vm/erlang_ports/port_terms.h"
#include "vm/process/inbox.h"
#include "vm/process/port_signals.h"

namespace clause::distribution {
namespace {

using State = Connection::State;

// A builtin's parameter: what Connection::handle() has given.
struct ConnectionHandle {
  static bool accepts(Term term) {
    return term.is_tuple_of(2) && Tuple(term)[0].is_atom() && Tuple(term)[1].is_small();
  }
  explicit ConnectionHandle(Term term) : connection(find_connection(Tuple(term)[0])) {
    if (connection != nullptr && connection->id != Tuple(term)[1].as_small()) connection = nullptr;
  }
  std::shared_ptr<Connection> connection;  // null if it has ended
};

template <class Action>
Result as_controller(Context& context, const ConnectionHandle& handle, Action action) {
  if (handle.connection == nullptr) return fail("notsup"_atom);
  const LockedConnection state(*handle.connection);
  return state->controller.same_word(context.id) ? action(*state) : fail("notsup"_atom);
}

Result get_data(Context& context, ConnectionHandle handle) {
  return as_controller(context, handle, [&](State& state) -> Result {
    const std::string_view packet = state.outbox.take_one();
    if (packet.empty()) return "none"_atom;
    ++state.packets_out;
    context.charge(packet.size() / ports::TaskBudget::kBytesPerReduction);
    const Term data = context.heap.list(make_binary(context.heap, packet));
    return state.gives_sizes ? context.heap.tuple(natural(packet.size()), data) : data;
  });
}

Result ask_for_notification(Context& context, ConnectionHandle handle) {
  return as_controller(context, handle, [](State& state) -> Result {
    state.awaits_output = true;
    return "ok"_atom;
  });
}

Result set_input_handler(Context& context, ConnectionHandle handle, LocalPid handler) {
  return as_controller(context, handle, [&](State& state) -> Result {
    state.input_handler = handler;
    return "ok"_atom;
  });
}

Result get_option(Context& context, ConnectionHandle handle, Term option) {
  if (!option.same_word("get_size"_atom)) return badarg();
  return as_controller(context, handle, [](State& state) -> Result { return Term::boolean(state.gives_sizes); });
}

Result set_option(Context& context, ConnectionHandle handle, Term option, Boolean value) {
  if (!option.same_word("get_size"_atom)) return badarg();
  return as_controller(context, handle, [&](State& state) -> Result {
    return Term::boolean(std::exchange(state.gives_sizes, value.value));
  });
}

Result decode_further(Context& context, ConnectionHandle handle);

Result go_on(Context& context, Connection& connection, PacketChannel::Progress progress) {
  if (progress == PacketChannel::Progress::done) return "ok"_atom;
  if (progress == PacketChannel::Progress::unfinished) {
    charge_steps(context, kStretch);
    return continue_with<decode_further, "erlang", "dist_ctrl_put_data">(context, {connection.handle(context.heap)});
  }
  close_connection(connection, "bad_packet"_atom);
  const Term controller = LockedConnection(connection)->controller;
  post(controller, Signal::create(Signal::Kind::exit, context.id, Term::nil(), "kill"_atom));
  return handle_own_signals(context) ? "ok"_atom : Context::stop();
}

Result decode_further(Context& context, ConnectionHandle handle) {
  if (handle.connection == nullptr) return "ok"_atom;
  Heap scratch;
  return go_on(context, *handle.connection, handle.connection->resume(scratch));
}

Result put_data(Context& context, ConnectionHandle handle, Term data) {
  Connection* connection = handle.connection.get();
  if (connection == nullptr || !LockedConnection(*connection)->input_handler.same_word(context.id)) {
    return fail("notsup"_atom);
  }
  const CommandBytes packet(data);
  if (!packet.valid()) return badarg();
  context.charge(packet.reductions());
  Heap scratch;
  return go_on(context, *connection, connection->receive(scratch, packet.view()));
}

Result get_statistics(Context& context, ConnectionHandle handle) {
  if (handle.connection == nullptr) return badarg();
  const LockedConnection state(*handle.connection);
  return context.heap.tuple("ok"_atom, natural(handle.connection->packets_in()), natural(state->packets_out),
                            natural(state->outbox.bytes()));
}

constexpr Builtin kBuiltins[] = {
    builtin<get_data>("erlang", "dist_ctrl_get_data"),
    builtin<ask_for_notification>("erlang", "dist_ctrl_get_data_notification"),
    builtin<set_input_handler>("erlang", "dist_ctrl_input_handler"),
    builtin<get_option>("erlang", "dist_ctrl_get_opt"),
    builtin<set_option>("erlang", "dist_ctrl_set_opt"),
    builtin<put_data>("erlang", "dist_ctrl_put_data"),
    builtin<get_statistics>("erlang", "dist_get_stat"),
};
const BuiltinTable table(kBuiltins);

}  // namespace
}  // namespace clause::distribution
