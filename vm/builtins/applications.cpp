// vm/builtins/applications.cpp: the builtins behind clause_application, which spare a program the scanner and the
// parser when it loads an application.
//
// Threads: any.
#include "vm/code/original_function.h"
#include "vm/context/builtin.h"
#include "vm/data/bitstrings.h"
#include "vm/data/plain_text.h"

namespace clause {
namespace {

Result load_application(Context& context, Term application) {
  return context.tail_call("clause_application"_atom, "load"_atom, {application});
}

// Calls the body that load_application() stands in front of.
Result ask_controller(Context& context, Term application) {
  return call_original(context, "application_controller"_atom, "load_application"_atom, {&application, 1});
}

Result read_plainly(Context& context, Binary text) {
  const Term term = read_plain_term(context.heap, text.text());
  return term.is_none() ? "error"_atom : context.heap.tuple("ok"_atom, term);
}

constexpr Builtin kBuiltins[] = {
    builtin<load_application>("application_controller", "load_application"),
    builtin<ask_controller>("clause_application", "ask_controller"),
    builtin<read_plainly>("clause_application", "read_plainly"),
};
const BuiltinTable table(kBuiltins);

}  // namespace
}  // namespace clause
