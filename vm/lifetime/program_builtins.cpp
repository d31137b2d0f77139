// vm/lifetime/program_builtins.cpp: the builtins that tell init what to run.
//
// Threads: any scheduler.
#include "vm/code/archive_builtin.h"
#include "vm/context/builtin.h"
#include "vm/data/bitstrings.h"
#include "vm/data/lists.h"
#include "vm/files/packed_tree.h"

namespace clause {
namespace {

Result main_module(Context& /*context*/) { return intern(program().property("main")); }

Result program_path(Context& context) { return make_binary(context.heap, program().path); }

Result arguments(Context& context) {
  ListBuilder list(context.heap);
  for (const std::string& argument : program().arguments) list.push(make_binary(context.heap, argument));
  return list.finish();
}

Result property(Context& context, Atom name) {
  return string_from_utf8(context.heap, program().property(atom_text(name)));
}

Result root(Context& context) { return string_from_utf8(context.heap, kPackedRoot); }

// Every request of module io asks this, so it is a builtin: that spares a program the loading of net_kernel.
Result dflag_unicode_io(Context& /*context*/, Checked<&Term::is_pid> /*server*/) { return Term::boolean(true); }

constexpr Builtin kBuiltins[] = {
    archive_builtin<main_module>("clause_system", "main_module"),
    builtin<program_path>("clause_system", "program_path"),
    builtin<arguments>("clause_system", "arguments"),
    archive_builtin<property>("clause_system", "property"),
    builtin<root>("clause_system", "root"),
    builtin<dflag_unicode_io>("net_kernel", "dflag_unicode_io"),
};
const BuiltinTable table(kBuiltins);

}  // namespace
}  // namespace clause
