// vm/files/terminal_builtins.cpp: the builtins that ask about the terminal and set its mode, and those that stand in
// for the functions of user_drv which assume that it runs.
//
// Threads: schedulers.

#include "ports/terminal.h"
#include "vm/context/builtin.h"
#include "vm/files/file_terms.h"

namespace clause {
namespace {

Result is_terminal(Context& /*context*/, StandardDescriptor descriptor) {
  return Term::boolean(ports::is_terminal(descriptor.number));
}

Result window_size(Context& context, StandardDescriptor descriptor) {
  Heap& heap = context.heap;
  const std::optional<ports::WindowSize> size = ports::window_size(descriptor.number);
  if (!size) return heap.tuple("error"_atom, "enotsup"_atom);
  return heap.tuple("ok"_atom, heap.tuple(Term::small(size->columns), Term::small(size->rows)));
}

Result set_terminal_mode(Context& context, Term name, Boolean reads_interrupt) {
  const auto mode = choose<ports::TerminalMode>(name, {"lines"_atom, "hidden_lines"_atom, "keys"_atom, "raw"_atom});
  if (!mode) return badarg();
  return status_term(context.heap, ports::set_terminal_mode(*mode, reads_interrupt.value));
}

Result start_shell_with(Context& context, Term arguments) {
  return context.tail_call("clause_shell"_atom, "start_interactive"_atom, {arguments});
}

Result start_shell(Context& context) { return context.tail_call("clause_shell"_atom, "start_interactive"_atom, {}); }

Result whereis_group(Context& context) { return context.tail_call("clause_shell"_atom, "current_group"_atom, {}); }

Result interfaces(Context& context, Term driver) {
  return context.tail_call("clause_shell"_atom, "interfaces"_atom, {driver});
}

constexpr Builtin kBuiltins[] = {
    builtin<is_terminal>("clause_stdio", "is_terminal"),
    builtin<window_size>("clause_stdio", "window_size"),
    builtin<set_terminal_mode>("clause_stdio", "set_terminal_mode"),
    builtin<start_shell>("user_drv", "start_shell"),
    builtin<start_shell_with>("user_drv", "start_shell"),
    builtin<whereis_group>("user_drv", "whereis_group"),
    builtin<interfaces>("user_drv", "interfaces"),
};
const BuiltinTable table(kBuiltins);

}  // namespace
}  // namespace clause
