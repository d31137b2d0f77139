// vm/script/inet_migration.cpp: two functions of `inet`, in terms of those that every release has.
//
// Threads: see the header.
#include "vm/script/inet_migration.h"

#include "vm/context/builtin.h"
#include "vm/term/callable.h"
#include "vm/term/shorthands.h"

namespace clause {
namespace {

Result parse_strict_address(Context& context, Term text, Term family) {
  if (family.same_word("inet"_atom)) return context.tail_call("inet"_atom, "parse_ipv4strict_address"_atom, {text});
  if (family.same_word("inet6"_atom)) return context.tail_call("inet"_atom, "parse_ipv6strict_address"_atom, {text});
  return fail("function_clause"_atom);
}

// The peer's address implies a family.
Result udp_module(Context& context, Term options, Term peer) {
  constexpr size_t kPartsOfIpv6Address = 8;
  if (peer.is_tuple_of(kPartsOfIpv6Address)) options = context.heap.cons("inet6"_atom, options);
  if (is_tagged_tuple(peer, "local"_atom, 2)) options = context.heap.cons("local"_atom, options);
  return context.tail_call("inet"_atom, "udp_module"_atom, {options});
}

constexpr Builtin kFunctions[] = {
    builtin<parse_strict_address>("inet", "parse_strict_address"),
    builtin<udp_module>("inet", "udp_module"),
};

}  // namespace

void complete_inet(const bytecode::ModuleImage& inet) {
  for (const Builtin& row : kFunctions) {
    if (!inet.exports(row.name, row.arity)) export_of("inet"_atom, intern(row.name), row.arity).builtin = &row;
  }
}

}  // namespace clause
