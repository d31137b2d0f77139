// vm/socket/system_builtins.cpp: the builtins of module clause_socket_system: the system's constants, and ioctl.
//
// Threads: the caller's.

#include <array>
#include <cerrno>

#include "ports/socket/socket_calls.h"
#include "ports/socket/system_sockets.h"
#include "vm/context/builtin.h"
#include "vm/data/lists.h"
#include "vm/data/posix_error.h"
#include "vm/erlang_ports/port_table.h"
#include "vm/erlang_ports/port_terms.h"
#include "vm/socket/address_terms.h"
#include "vm/socket/socket_handle.h"
#include "vm/socket/socket_port.h"

namespace clause {
namespace {

using ports::system::socket_constants;

Term value_in(std::string_view group, Term wanted) {
  if (!wanted.is_atom()) return "undefined"_atom;
  for (const auto& [name, value] : socket_constants(group)) {
    if (name == atom_text(wanted)) return Term::small(value);
  }
  return "undefined"_atom;
}

Result constant(Context& /*context*/, Atom group, Term name) { return value_in(atom_text(group), name); }

// A number that has no name stands for itself.
Result constant_name(Context& /*context*/, Atom group, SmallInt wanted) {
  for (const auto& [name, value] : socket_constants(atom_text(group))) {
    if (value == wanted.value) return intern(name);
  }
  return Term::small(wanted.value);
}

Result constants(Context& context, Atom group) {
  ListBuilder pairs(context.heap);
  for (const auto& [name, value] : socket_constants(atom_text(group))) {
    pairs.push(context.heap.tuple(intern(name), Term::small(value)));
  }
  return pairs.finish();
}

Result error_name(Context& /*context*/, Int error) { return posix_error(error.value); }

// The argument goes in and out by value, which rules out gifconf: its argument holds a pointer.
Result control(Context& context, Term socket, Atom request_name, Binary argument) {
  constexpr size_t kLargestArgument = 128;
  const Term request = value_in("request", request_name);
  if (request_name.same_word("gifconf"_atom)) return badarg();
  if (!request.is_small()) return posix_status(context.heap, ENOTSUP);
  context.charge(kSystemCallReductions);
  alignas(std::max_align_t) std::array<char, kLargestArgument> bytes{};
  argument.text().copy(bytes.data(), bytes.size());
  const auto call = [&](int descriptor) {
    const int error = ports::system::control_socket(descriptor, static_cast<int>(request.as_small()), bytes);
    if (error != 0) return posix_status(context.heap, error);
    return context.heap.tuple("ok"_atom, make_binary(context.heap, std::string_view(bytes.data(), bytes.size())));
  };
  if (auto* const handle = resource_of<SocketHandle>(socket)) {
    const SocketHandle::Lock lock = handle->lock();
    return handle->is_open() ? call(handle->descriptor()) : context.heap.tuple("error"_atom, "closed"_atom);
  }
  const LockedPort port(socket);
  auto* const owner = port.as<SocketPort>();
  return owner != nullptr ? call(owner->driver().descriptor()) : context.heap.tuple("error"_atom, "closed"_atom);
}

constexpr Builtin kBuiltins[] = {
    builtin<constant>("clause_socket_system", "constant"),   builtin<constant_name>("clause_socket_system", "name"),
    builtin<constants>("clause_socket_system", "constants"), builtin<error_name>("clause_socket_system", "error_name"),
    builtin<control>("clause_socket_system", "control"),
};
const BuiltinTable table(kBuiltins);

}  // namespace
}  // namespace clause
