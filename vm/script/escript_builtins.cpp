// vm/script/escript_builtins.cpp: the builtins behind clause_escript, which lets a packed escript read itself.
//
// Threads: any scheduler.
#include "vm/code/library.h"
#include "vm/code/original_function.h"
#include "vm/data/integers.h"

namespace clause {
namespace {

Result extract(Context& context, Term file, Term options) {
  return context.tail_call("clause_escript"_atom, "extract"_atom, {file, options});
}

Result original_extract(Context& context, Term file, Term options) {
  const Term arguments[] = {file, options};
  return call_original(context, "escript"_atom, "extract"_atom, arguments);
}

Result program_identity(Context& context) {
  return context.heap.tuple(make_unsigned(context.heap, program().device),
                            make_unsigned(context.heap, program().inode));
}

constexpr Builtin kBuiltins[] = {
    builtin<extract>("escript", "extract"),
    builtin<original_extract>("clause_escript", "original_extract"),
    builtin<program_identity>("clause_escript", "program_identity"),
};
const BuiltinTable table(kBuiltins);

}  // namespace
}  // namespace clause
