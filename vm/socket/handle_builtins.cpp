// vm/socket/handle_builtins.cpp: the builtins of module clause_socket_handle, on which prim_socket is built.
//
// They take numbers and structures as the system has them; an address is a sockaddr structure, or empty. A call that
// may have to wait takes a select handle, or `zero` if it must not wait.
// Threads: the caller's, under the socket's lock.
#include <cerrno>

#include "ports/socket/messages.h"
#include "ports/socket/socket_calls.h"
#include "ports/socket/system_sockets.h"
#include "vm/context/builtin.h"
#include "vm/data/integers.h"
#include "vm/data/lists.h"
#include "vm/erlang_ports/port_terms.h"
#include "vm/socket/address_terms.h"
#include "vm/socket/socket_handle.h"

namespace clause {
namespace {

namespace calls = ports::system;
using Operation = SocketHandle::Operation;

// A reference that is no socket's may have been one's, before it was turned into a binary.
using Socket = Checked<&Term::is_local_reference>;

Term ok_term(Context& context, Term value) { return context.heap.tuple("ok"_atom, value); }
Term closed(Context& context) { return context.heap.tuple("error"_atom, "closed"_atom); }

template <class Action>
Term with_open(Context& context, Socket socket, Action action) {
  auto* const handle = resource_of<SocketHandle>(socket);
  if (handle == nullptr) return closed(context);
  const SocketHandle::Lock lock = handle->lock();
  return handle->is_open() ? action(*handle) : closed(context);
}

// What one system call came to.
struct Attempt {
  int error = 0;
  size_t bytes = 0;
  bool is_complete = true;
  Term value = Term::none();
};

// Makes the attempt if the caller has the turn. Gives {ok, Value}, {error, Reason}, or, if the caller has to wait for
// all or for the rest, `select` or {select, Value}; with the select handle `zero`, `timeout` stands for `select`.
template <class Call>
Term in_turn(Context& context, Socket socket, Operation operation, Term select_handle, Call call) {
  return with_open(context, socket, [&](SocketHandle& handle) {
    SocketHandle::Counters& counters = handle.counters(operation);
    Attempt attempt{EAGAIN};
    if (handle.has_turn(operation, context.id)) {
      ++counters.tries;
      attempt = call(handle);
    }
    context.charge(kSystemCallReductions + attempt.bytes / ports::TaskBudget::kBytesPerReduction);
    counters.bytes += attempt.bytes;
    counters.under_way += attempt.bytes;

    if (attempt.error == EAGAIN || !attempt.is_complete) {
      const bool waits = !select_handle.is_atom();
      if (waits) handle.wait(operation, context.id, select_handle);
      if (!waits) handle.end_turn(operation, context.id);
      const Term tag = waits ? "select"_atom : "timeout"_atom;
      return attempt.is_complete ? tag : context.heap.tuple(tag, attempt.value);
    }
    handle.end_turn(operation, context.id);
    const uint64_t size = std::exchange(counters.under_way, 0);
    if (attempt.error != 0) {
      ++counters.fails;
      return attempt.value.is_none() ? posix_status(context.heap, attempt.error) : attempt.value;
    }
    ++counters.packets;
    counters.largest = std::max(counters.largest, size);
    return ok_term(context, attempt.value);
  });
}

Result open_socket(Context& context, Int domain, Int type, Int protocol, Binary name_space) {
  ports::UniqueDescriptor descriptor =
      calls::open_socket(domain.value, type.value, protocol.value, std::string(name_space.text()));
  if (!descriptor) return posix_status(context.heap, errno);
  return SocketHandle::open(context, std::move(descriptor), type.value == calls::kStreamType);
}

// The descriptor stays open when the socket closes.
Result adopt_socket(Context& context, Int descriptor) {
  int type = 0;
  if (const int error = calls::read_socket_type(descriptor.value, type)) return posix_status(context.heap, error);
  ports::UniqueDescriptor copy = calls::copy_socket(descriptor.value);
  return copy ? SocketHandle::open(context, std::move(copy), type == calls::kStreamType)
              : posix_status(context.heap, errno);
}

Result close_socket(Context& context, Socket socket) {
  return with_open(context, socket, [](SocketHandle& handle) {
    handle.close();
    return "ok"_atom;
  });
}

Result bind_socket(Context& context, Socket socket, Binary address) {
  const auto native = ports::NativeAddress::from_bytes(address.text());
  return with_open(context, socket, [&](SocketHandle& handle) {
    return posix_status(context.heap, calls::bind_socket(handle.descriptor(), native));
  });
}

Result listen_socket(Context& context, Socket socket, Int backlog) {
  return with_open(context, socket, [&](SocketHandle& handle) {
    return posix_status(context.heap, calls::listen_on_socket(handle.descriptor(), backlog.value));
  });
}

Result shut_down(Context& context, Socket socket, Boolean reading, Boolean writing) {
  return with_open(context, socket, [&](SocketHandle& handle) {
    return posix_status(context.heap, calls::shut_down_socket(handle.descriptor(), reading.value, writing.value));
  });
}

Result start_connect(Context& context, Socket socket, Binary address, Term select_handle) {
  const auto native = ports::NativeAddress::from_bytes(address.text());
  context.charge(kSystemCallReductions);
  return with_open(context, socket, [&](SocketHandle& handle) {
    // A caller may finish its own connection by asking for it again.
    const bool is_connecting = handle.count_waiting(Operation::connect) != 0;
    if (is_connecting && !handle.has_turn(Operation::connect, context.id)) {
      return context.heap.tuple("error"_atom, "already"_atom);
    }
    if (is_connecting) handle.end_turn(Operation::connect, context.id);
    // Only Linux tells that call how the attempt has gone.
    if (const int failure = is_connecting ? calls::take_socket_error(handle.descriptor()) : 0)
      return posix_status(context.heap, failure);
    const int error = calls::connect_socket(handle.descriptor(), native);
    if (is_connecting && error == EISCONN) return "ok"_atom;
    if (error != EINPROGRESS && !(is_connecting && error == EALREADY)) return posix_status(context.heap, error);
    handle.wait(Operation::connect, context.id, select_handle);
    return "select"_atom;
  });
}

// Gives `not_connecting` if there is nothing to finish.
Result finish_connect(Context& context, Socket socket) {
  return with_open(context, socket, [&](SocketHandle& handle) {
    if (handle.count_waiting(Operation::connect) == 0) return "not_connecting"_atom;
    handle.end_turn(Operation::connect, context.id);
    return posix_status(context.heap, calls::take_socket_error(handle.descriptor()));
  });
}

// Gives {ok, Opened}, where Opened is what open_socket() would give.
Result accept_socket(Context& context, Socket socket, Term select_handle) {
  return in_turn(context, socket, Operation::accept, select_handle, [&](SocketHandle& handle) -> Attempt {
    ports::UniqueDescriptor connection = calls::accept_connection(handle.descriptor());
    if (!connection) return {errno == ECONNABORTED ? EAGAIN : errno};
    return {.value = SocketHandle::open(context, std::move(connection), handle.is_stream())};
  });
}

// [{Level, Type, Data}].
std::optional<std::vector<ports::ControlMessage>> parse_controls(ListElements list) {
  std::vector<ports::ControlMessage> controls;
  for (const Term item : list) {
    if (!item.is_tuple_of(3)) return std::nullopt;
    const Tuple parts(item);
    if (!Int::accepts(parts[0]) || !Int::accepts(parts[1]) || !is_binary(parts[2])) return std::nullopt;
    controls.push_back({Int(parts[0]).value, Int(parts[1]).value, std::string(Binary(parts[2]).text())});
  }
  return controls;
}

Term controls_term(Heap& heap, std::span<const ports::ControlMessage> controls) {
  ListBuilder items(heap);
  for (const auto& [level, type, data] : controls) {
    items.push(heap.tuple(Term::small(level), Term::small(type), make_binary(heap, data)));
  }
  return items.finish();
}

// The value is the number of bytes sent.
Result send_data(Context& context, Socket socket, Term data, Binary address, ListElements control_list, Int flags,
                 Term select_handle) {
  const CommandBytes bytes(data);
  const std::optional<std::vector<ports::ControlMessage>> controls = parse_controls(control_list);
  if (!bytes.valid() || !controls) return badarg();
  return in_turn(context, socket, Operation::write, select_handle, [&](SocketHandle& handle) -> Attempt {
    const auto destination = ports::NativeAddress::from_bytes(address.text());
    const int64_t sent = calls::send_message(handle.descriptor(), bytes.view(),
                                             destination.size != 0 ? &destination : nullptr, *controls, flags.value);
    if (sent < 0) return {errno};
    const auto count = static_cast<size_t>(sent);
    return {0, count, count == bytes.view().size(), natural(count)};
  });
}

Attempt receive_into(Context& context, ports::IncomingMessage& message, const SocketHandle& handle, size_t size,
                     size_t control_size, int flags) {
  if (const int error = message.receive(handle.descriptor(), size, control_size, flags)) return {error};
  const bool is_end = handle.is_stream() && message.bytes.empty() && message.controls.empty();
  if (is_end) return {.error = EPIPE, .value = closed(context)};
  return {.bytes = message.bytes.size(), .value = make_binary(context.heap, message.bytes)};
}

// The value is a binary. With `whole`, a stream's call is not complete until it has that many bytes.
Result receive_data(Context& context, Socket socket, Natural size, Boolean whole, Int flags, Term select_handle) {
  return in_turn(context, socket, Operation::read, select_handle, [&](SocketHandle& handle) {
    ports::IncomingMessage message;
    Attempt attempt = receive_into(context, message, handle, size.value, 0, flags.value);
    const bool wants_more = whole.value && handle.is_stream() && (flags.value & calls::kPeekFlag) == 0;
    attempt.is_complete = attempt.error != 0 || !wants_more || attempt.bytes == size.value;
    return attempt;
  });
}

// The value is {Binary, Sender, Controls, Flags}.
Result receive_message(Context& context, Socket socket, Natural size, Natural control_size, Int flags,
                       Term select_handle) {
  return in_turn(context, socket, Operation::read, select_handle, [&](SocketHandle& handle) {
    ports::IncomingMessage message;
    Attempt attempt = receive_into(context, message, handle, size.value, control_size.value, flags.value);
    if (attempt.error != 0) return attempt;
    attempt.value = context.heap.tuple(attempt.value, make_binary(context.heap, message.sender.bytes()),
                                       controls_term(context.heap, message.controls), Term::small(message.flags));
    return attempt;
  });
}

// Queues the caller without an attempt.
Result await_socket(Context& context, Socket socket, Boolean writing, Term select_handle) {
  return with_open(context, socket, [&](SocketHandle& handle) {
    handle.wait(writing.value ? Operation::write : Operation::read, context.id, select_handle);
    return "select"_atom;
  });
}

Result hold_turn(Context& context, Socket socket, Boolean holds) {
  return with_open(context, socket, [&](SocketHandle& handle) {
    holds.value ? handle.hold_turn(context.id) : handle.release_turn(context.id);
    return "ok"_atom;
  });
}

Result cancel_request(Context& context, Socket socket, Term select_handle) {
  return with_open(context, socket, [&](SocketHandle& handle) { return handle.cancel(select_handle); });
}

Result socket_name(Context& context, Socket socket, Boolean of_peer) {
  return with_open(context, socket, [&](SocketHandle& handle) {
    ports::NativeAddress name;
    const int error =
        calls::read_socket_name(handle.descriptor(), of_peer.value ? calls::End::peer : calls::End::own, name);
    return error != 0 ? posix_status(context.heap, error) : ok_term(context, make_binary(context.heap, name.bytes()));
  });
}

Result set_option(Context& context, Socket socket, Int level, Int number, Binary value) {
  return with_open(context, socket, [&](SocketHandle& handle) {
    return posix_status(context.heap, calls::set_option(handle.descriptor(), level.value, number.value, value.text()));
  });
}

// The kernel fills in a copy of `space`.
Result get_option(Context& context, Socket socket, Int level, Int number, Binary space) {
  return with_open(context, socket, [&](SocketHandle& handle) {
    std::string value(space.text());
    const int error = calls::get_option(handle.descriptor(), level.value, number.value, value);
    return error != 0 ? posix_status(context.heap, error) : ok_term(context, make_binary(context.heap, value));
  });
}

Result split_controls(Context& context, Binary bytes) {
  return controls_term(context.heap, ports::parse_controls(bytes.text()));
}

Term setting_or(Heap& heap, SocketHandle& handle, Term name, Term otherwise) {
  const Parcel& value = handle.setting(name);
  return value.term().is_none() ? otherwise : value.copy_to(heap);
}

Result get_setting(Context& context, Socket socket, Atom name, Term otherwise) {
  return with_open(context, socket, [&](SocketHandle& handle) {
    return ok_term(context, setting_or(context.heap, handle, name, otherwise));
  });
}

Result put_setting(Context& context, Socket socket, Atom name, Term value) {
  return with_open(context, socket, [&](SocketHandle& handle) {
    handle.setting(name) = Parcel(value);
    return "ok"_atom;
  });
}

// {ok, {Owner, Descriptor}}.
Result identify(Context& context, Socket socket) {
  return with_open(context, socket, [&](SocketHandle& handle) {
    return ok_term(context, context.heap.tuple(handle.owner(), Term::small(handle.descriptor())));
  });
}

// As with OTP's, a socket that is given to a process that is gone is closed.
Result set_owner(Context& context, Socket socket, LocalPid heir) {
  return with_open(context, socket, [&](SocketHandle& handle) {
    if (!handle.set_owner(heir)) handle.close();
    return "ok"_atom;
  });
}

Result register_socket(Context& context, Socket socket, LocalPid registry) {
  return with_open(context, socket, [&](SocketHandle& handle) {
    handle.register_with(registry);
    return "ok"_atom;
  });
}

// Of an open or closed socket: {Settings, Figures}. There is a value for each of the names, and for reading, writing,
// accepting and connecting, [Waiting, Tries, Waits, Fails, Packets, Bytes, Largest].
Result describe(Context& context, Socket socket, ListElements names) {
  auto* const handle = resource_of<SocketHandle>(socket);
  if (handle == nullptr) return badarg();
  const SocketHandle::Lock lock = handle->lock();
  ListBuilder settings(context.heap);
  for (const Term name : names) {
    if (!name.is_atom()) return badarg();
    settings.push(setting_or(context.heap, *handle, name, "undefined"_atom));
  }
  ListBuilder figures(context.heap);
  for (const Operation operation : {Operation::read, Operation::write, Operation::accept, Operation::connect}) {
    const SocketHandle::Counters& counters = handle->counters(operation);
    ListBuilder numbers(context.heap);
    for (const uint64_t number : {uint64_t{handle->count_waiting(operation)}, counters.tries, counters.waits,
                                  counters.fails, counters.packets, counters.bytes, counters.largest}) {
      numbers.push(make_unsigned(context.heap, number));
    }
    figures.push(numbers.finish());
  }
  return context.heap.tuple(settings.finish(), figures.finish());
}

// What socket:sendfile asks of a raw file, and passes on to prim_socket. That reads the file as anyone would.
Result file_to_send(Context& /*context*/, Term file) { return file; }

constexpr Builtin kBuiltins[] = {
    builtin<file_to_send>("prim_file", "internal_get_nif_resource"),
    builtin<open_socket>("clause_socket_handle", "open"),
    builtin<adopt_socket>("clause_socket_handle", "adopt"),
    builtin<close_socket>("clause_socket_handle", "close"),
    builtin<bind_socket>("clause_socket_handle", "bind"),
    builtin<listen_socket>("clause_socket_handle", "listen"),
    builtin<shut_down>("clause_socket_handle", "shut_down"),
    builtin<start_connect>("clause_socket_handle", "start_connect"),
    builtin<finish_connect>("clause_socket_handle", "finish_connect"),
    builtin<accept_socket>("clause_socket_handle", "accept"),
    builtin<send_data>("clause_socket_handle", "send"),
    builtin<receive_data>("clause_socket_handle", "receive_data"),
    builtin<receive_message>("clause_socket_handle", "receive_message"),
    builtin<await_socket>("clause_socket_handle", "await"),
    builtin<hold_turn>("clause_socket_handle", "hold_turn"),
    builtin<cancel_request>("clause_socket_handle", "cancel"),
    builtin<socket_name>("clause_socket_handle", "name"),
    builtin<set_option>("clause_socket_handle", "set_option"),
    builtin<get_option>("clause_socket_handle", "get_option"),
    builtin<split_controls>("clause_socket_handle", "split_controls"),
    builtin<get_setting>("clause_socket_handle", "get_setting"),
    builtin<put_setting>("clause_socket_handle", "put_setting"),
    builtin<identify>("clause_socket_handle", "identify"),
    builtin<set_owner>("clause_socket_handle", "set_owner"),
    builtin<register_socket>("clause_socket_handle", "register"),
    builtin<describe>("clause_socket_handle", "describe"),
};
const BuiltinTable table(kBuiltins);

}  // namespace
}  // namespace clause
