// vm/socket/socket_builtins.cpp: the builtins of module clause_socket, on which prim_inet is built.
//
// A call that may have to wait takes a tag, and returns `wait` if its result will come as a message.
// Threads: the caller's, under the port's lock.
#include <cerrno>
#include <climits>

#include "ports/socket/socket_calls.h"
#include "ports/socket/system_sockets.h"
#include "vm/context/builtin.h"
#include "vm/data/integers.h"
#include "vm/data/lists.h"
#include "vm/erlang_ports/port_table.h"
#include "vm/erlang_ports/port_terms.h"
#include "vm/process/port_signals.h"
#include "vm/socket/address_terms.h"
#include "vm/socket/socket_options.h"
#include "vm/socket/socket_port.h"

namespace clause {
namespace {

using PortId = Checked<&Term::is_port>;

// A fresh reference, or {Number, Milliseconds} for an asynchronous request, where a negative time means no limit.
struct Tag {
  static bool accepts(Term term) {
    return term.is_local_reference() || (term.is_tuple_of(2) && Tuple(term)[0].is_small() && Tuple(term)[1].is_small());
  }
  explicit Tag(Term given) : term(given) {}
  Term term;
};

SocketPort::Caller caller_of(const Context& context, Tag tag) {
  if (tag.term.is_local_reference()) return {context.id, reference_number(tag.term)};
  const Tuple parts(tag.term);
  SocketPort::Caller caller{context.id, parts[0], true};
  const int64_t timeout = std::min<int64_t>(parts[1].as_small(), UINT32_MAX);
  if (timeout >= 0) caller.deadline = SocketPort::Clock::now() + std::chrono::milliseconds(timeout);
  return caller;
}

Term ok_term(Context& context, Term value) { return context.heap.tuple("ok"_atom, value); }

// Calls `action` with the locked socket, or gives {error, if_closed}. An action gives none() to have its caller wait.
template <class Action>
Term with_socket(Context& context, PortId id, Term if_closed, Action action) {
  context.charge(kSystemCallReductions);
  const LockedPort port(id);
  auto* const socket = port.as<SocketPort>();
  if (socket == nullptr) return context.heap.tuple("error"_atom, if_closed);
  const Term result = action(*socket);
  return result.is_none() ? "wait"_atom : result;
}

// The same for an action that gives an errno, and needs a stream socket.
template <class Action>
Term with_stream(Context& context, PortId id, Action action) {
  return with_socket(context, id, "closed"_atom, [&](SocketPort& socket) {
    return posix_status(context.heap, socket.stream() != nullptr ? action(*socket.stream()) : EINVAL);
  });
}

Term finish_opening(Context& context, SocketPort& socket, int error) {
  if (error != 0) return posix_status(context.heap, error);
  if (!has_room_for_port()) return context.heap.tuple("error"_atom, "system_limit"_atom);
  const Term id = socket.open_for(context.id);
  link_to_port(context, id);
  return ok_term(context, id);
}

Result open_socket(Context& context, Boolean is_stream, Term family_name, Int protocol, Binary name_space) {
  const std::optional<ports::Family> family = parse_family(family_name);
  if (!family) return badarg();
  const auto socket = Port::create<SocketPort>(is_stream.value);
  return finish_opening(context, *socket, socket->open(*family, protocol.value, std::string(name_space.text())));
}

// The descriptor stays open when the port closes.
Result adopt_socket(Context& context, Boolean is_stream, Term family_name, Int descriptor) {
  ports::NativeAddress own;
  if (const int error = ports::system::read_socket_name(descriptor.value, ports::system::End::own, own)) {
    return posix_status(context.heap, error);
  }
  const ports::Family family = ports::from_native(own).family;
  if (parse_family(family_name) != family) return posix_status(context.heap, EINVAL);
  ports::UniqueDescriptor copy = ports::system::copy_socket(descriptor.value);
  if (!copy) return posix_status(context.heap, errno);
  const auto socket = Port::create<SocketPort>(is_stream.value);
  return finish_opening(context, *socket, socket->adopt(family, std::move(copy)));
}

Result is_option(Context& /*context*/, Term option) { return Term::boolean(is_socket_option(option)); }

Result set_options(Context& context, PortId id, Term options) {
  return with_socket(context, id, "einval"_atom, [&](SocketPort& socket) {
    const int error = set_socket_options(socket.driver(), options);
    socket.deliver_now();
    return posix_status(context.heap, error);
  });
}

Result get_options(Context& context, PortId id, Term names) {
  return with_socket(context, id, "einval"_atom, [&](SocketPort& socket) {
    const Term options = get_socket_options(context.heap, socket.driver(), names);
    return options.is_none() ? posix_status(context.heap, EINVAL) : ok_term(context, options);
  });
}

// Makes the socket passive, and gives the mode that it had, in one step.
Result pause_delivery(Context& context, PortId id) {
  return with_socket(context, id, "closed"_atom, [&](SocketPort& socket) {
    const Term mode = active_mode_term(socket.driver().active());
    socket.driver().active().set(ports::ActiveMode::Kind::passive);
    return ok_term(context, mode);
  });
}

Result bind_socket(Context& context, PortId id, Term where) {
  return with_socket(context, id, "closed"_atom, [&](SocketPort& socket) {
    const std::optional<ports::SocketAddress> address = parse_socket_address(where);
    return posix_status(context.heap, address ? socket.driver().bind(*address) : EINVAL);
  });
}

Result listen_socket(Context& context, PortId id, Natural backlog) {
  return with_stream(context, id, [&](ports::StreamSocket& stream) {
    return stream.listen(static_cast<int>(std::min<size_t>(backlog.value, INT_MAX)));
  });
}

Result start_connect(Context& context, PortId id, Term where, Tag tag) {
  return with_socket(context, id, "closed"_atom, [&](SocketPort& socket) {
    const std::optional<ports::SocketAddress> address = parse_socket_address(where);
    return address ? socket.connect(context.heap, caller_of(context, tag), *address)
                   : posix_status(context.heap, EINVAL);
  });
}

Result start_accept(Context& context, PortId id, Tag tag) {
  const Term result = with_socket(context, id, "closed"_atom, [&](SocketPort& socket) {
    return socket.accept(context.heap, caller_of(context, tag));
  });
  return handle_own_signals(context) ? result : Context::stop();  // One of them links it to the new socket.
}

Result start_delivery(Context& context, PortId id) {
  return with_socket(context, id, "closed"_atom, [](SocketPort& socket) {
    socket.start_delivery();
    return "ok"_atom;
  });
}

Result start_receive(Context& context, PortId id, Natural length, Tag tag) {
  return with_socket(context, id, "closed"_atom, [&](SocketPort& socket) {
    return socket.receive(context.heap, caller_of(context, tag), length.value);
  });
}

Result start_await_room(Context& context, PortId id, Tag tag) {
  return with_socket(context, id, "closed"_atom,
                     [&](SocketPort& socket) { return socket.await_room(context.heap, caller_of(context, tag)); });
}

// Gives the request's result, or `wait` if that has been sent already.
Result cancel_request(Context& context, PortId id, Tag tag) {
  const LockedPort port(id);
  auto* const socket = port.as<SocketPort>();
  const Term result = socket != nullptr ? socket->cancel(context.heap, caller_of(context, tag)) : Term::none();
  return result.is_none() ? "wait"_atom : result;
}

Term send_timeout(ports::StreamSocket& stream) {
  const std::optional<int64_t> timeout = stream.settings().send_timeout;
  return timeout ? Term::small(*timeout) : "infinity"_atom;
}

// {claimed, Keeper, SendTimeout} if another process is sending a file, or else none().
Term claim_of_another(Context& context, SocketPort& socket) {
  const Term keeper = socket.keeper_in_the_way(context.id);
  return keeper.is_none() ? keeper : context.heap.tuple("claimed"_atom, keeper, send_timeout(*socket.stream()));
}

Result claim(Context& context, PortId id, Term keeper) {
  return with_socket(context, id, "closed"_atom, [&](SocketPort& socket) {
    if (socket.stream() == nullptr || !keeper.is_local_pid()) return posix_status(context.heap, EINVAL);
    if (const Term refusal = claim_of_another(context, socket); !refusal.is_none()) return refusal;
    socket.claim(context.id, keeper);
    return posix_status(context.heap, 0);
  });
}

// Accepts the data whole, unless the socket is claimed. Gives {full, SendTimeout} if the data joined a queue that is
// now past the high watermark.
template <bool kIsPacket>
Result write_stream(Context& context, PortId id, Term data) {
  const CommandBytes bytes(data);
  context.charge(bytes.reductions());
  return with_socket(context, id, "closed"_atom, [&](SocketPort& socket) {
    ports::StreamSocket* const stream = socket.stream();
    if (stream == nullptr || !bytes.valid()) return posix_status(context.heap, EINVAL);
    if (const Term refusal = claim_of_another(context, socket); !refusal.is_none()) return refusal;
    const bool joins_queue = stream->queue_size() > 0;
    const int error = kIsPacket ? stream->write(bytes.view()) : stream->write_with_header(0, bytes.view());
    if (error != 0 || !joins_queue || !stream->busy()) return socket.send_result(context.heap, error);
    return context.heap.tuple("full"_atom, send_timeout(*stream));
  });
}

std::optional<std::vector<ports::Ancillary>> parse_ancillary(ListElements list) {
  std::vector<ports::Ancillary> items;
  for (const Term item : list) {
    if (!item.is_tuple_of(2)) return std::nullopt;
    const Tuple pair(item);
    if (!pair[0].is_atom() || !is_byte(pair[1])) return std::nullopt;
    items.push_back({atom_text(pair[0]), static_cast<int>(pair[1].as_small())});
  }
  return items;
}

Result send_datagram(Context& context, PortId id, Term where, ListElements ancillary, Term data) {
  const CommandBytes bytes(data);
  context.charge(bytes.reductions());
  const std::optional<ports::SocketAddress> address = parse_socket_address(where);
  const std::optional<std::vector<ports::Ancillary>> items = parse_ancillary(ancillary);
  return with_socket(context, id, "closed"_atom, [&](SocketPort& socket) {
    const bool is_valid = socket.datagrams() != nullptr && bytes.valid() && address && items;
    return posix_status(context.heap, is_valid ? socket.datagrams()->send(*address, *items, bytes.view()) : EINVAL);
  });
}

Result put_back(Context& context, PortId id, Term data) {
  const CommandBytes bytes(data);
  return with_socket(context, id, "closed"_atom, [&](SocketPort& socket) {
    const int error = socket.stream() != nullptr && bytes.valid() ? socket.stream()->put_back(bytes.view()) : EINVAL;
    socket.deliver_now();
    return posix_status(context.heap, error);
  });
}

// Input ends at once when reading is shut, so the port need not wait for the I/O thread to see that.
Result shut_down(Context& context, PortId id, Boolean reading, Boolean writing) {
  return with_socket(context, id, "closed"_atom, [&](SocketPort& socket) {
    const int error = socket.stream() != nullptr ? socket.stream()->shut_down(reading.value, writing.value) : EINVAL;
    if (error == 0 && reading.value) {
      socket.stream()->catch_up();
      socket.deliver_now();
    }
    return posix_status(context.heap, error);
  });
}

Result socket_name(Context& context, PortId id, Boolean of_peer) {
  return with_socket(context, id, "einval"_atom, [&](SocketPort& socket) {
    const Parcel& stated = socket.stated_name(of_peer.value);
    if (!stated.term().is_none()) return ok_term(context, stated.copy_to(context.heap));
    ports::SocketAddress address;
    const int error = of_peer.value ? socket.driver().peer_address(address) : socket.driver().local_address(address);
    return error != 0 ? posix_status(context.heap, error)
                      : ok_term(context, socket_address_term(context.heap, address));
  });
}

// The address `none` brings the true name back.
Result state_name(Context& context, PortId id, Boolean of_peer, Term name) {
  return with_socket(context, id, "einval"_atom, [&](SocketPort& socket) {
    if (!parse_socket_address(name)) return posix_status(context.heap, EINVAL);
    socket.stated_name(of_peer.value) = name.is_atom() ? Parcel() : Parcel(name);
    return "ok"_atom;
  });
}

Result lend_descriptor(Context& context, PortId id, Boolean lent) {
  return with_socket(context, id, "einval"_atom, [&](SocketPort& socket) {
    socket.driver().set_lent(lent.value);
    socket.deliver_now();
    return "ok"_atom;
  });
}

Term states_term(Heap& heap, SocketPort& socket) {
  using State = ports::StreamSocket::State;
  ports::SocketAddress peer;
  const bool has_peer = socket.datagrams() != nullptr && socket.driver().peer_address(peer) == 0;
  const State state = socket.stream() != nullptr ? socket.stream()->state() : State::fresh;
  ListBuilder states(heap);
  if (socket.driver().busy()) states.push("busy"_atom);
  if (socket.is_accepting()) states.push("accepting"_atom);
  if (state == State::connecting) states.push("connecting"_atom);
  if (state == State::listening) states.push("listen"_atom);
  if (state == State::connected || has_peer) states.push("connected"_atom);
  if (state != State::disconnected) states.push("open"_atom);
  return states.finish();
}

// {ok, {Descriptor, Family, IsStream, States}}.
Result describe_socket(Context& context, PortId id) {
  return with_socket(context, id, "einval"_atom, [&](SocketPort& socket) {
    const ports::Socket& driver = socket.driver();
    return ok_term(context, context.heap.tuple(Term::small(driver.descriptor()), family_term(driver.family()),
                                               Term::boolean(driver.is_stream()), states_term(context.heap, socket)));
  });
}

Term traffic_term(Heap& heap, const ports::Traffic& traffic) {
  return heap.tuple(make_unsigned(heap, traffic.bytes), make_unsigned(heap, traffic.packets),
                    make_unsigned(heap, traffic.largest), make_unsigned(heap, traffic.deviations));
}

// {ok, {Received, Sent, Queued}}; the traffic is {Bytes, Packets, Largest, Deviations}.
Result socket_figures(Context& context, PortId id) {
  return with_socket(context, id, "einval"_atom, [&](SocketPort& socket) {
    Heap& heap = context.heap;
    const ports::Socket& driver = socket.driver();
    return ok_term(context, heap.tuple(traffic_term(heap, driver.received()), traffic_term(heap, driver.sent()),
                                       make_unsigned(heap, driver.queue_size())));
  });
}

constexpr Builtin kBuiltins[] = {
    builtin<open_socket>("clause_socket", "open_socket"),
    builtin<adopt_socket>("clause_socket", "adopt_socket"),
    builtin<is_option>("clause_socket", "is_option"),
    builtin<set_options>("clause_socket", "set_options"),
    builtin<get_options>("clause_socket", "get_options"),
    builtin<pause_delivery>("clause_socket", "pause_delivery"),
    builtin<bind_socket>("clause_socket", "bind"),
    builtin<listen_socket>("clause_socket", "listen"),
    builtin<start_connect>("clause_socket", "start_connect"),
    builtin<start_accept>("clause_socket", "start_accept"),
    builtin<start_delivery>("clause_socket", "start_delivery"),
    builtin<start_receive>("clause_socket", "start_receive"),
    builtin<start_await_room>("clause_socket", "start_await_room"),
    builtin<cancel_request>("clause_socket", "cancel"),
    builtin<write_stream<true>>("clause_socket", "write"),
    builtin<write_stream<false>>("clause_socket", "write_unframed"),
    builtin<claim>("clause_socket", "claim"),
    builtin<send_datagram>("clause_socket", "send_datagram"),
    builtin<put_back>("clause_socket", "put_back"),
    builtin<shut_down>("clause_socket", "shut_down"),
    builtin<socket_name>("clause_socket", "name"),
    builtin<state_name>("clause_socket", "state_name"),
    builtin<lend_descriptor>("clause_socket", "lend_descriptor"),
    builtin<describe_socket>("clause_socket", "describe"),
    builtin<socket_figures>("clause_socket", "figures"),
};
const BuiltinTable table(kBuiltins);

}  // namespace
}  // namespace clause
