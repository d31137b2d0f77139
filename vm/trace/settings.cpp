// vm/trace/settings.cpp: the system flags of tracing.
//
// Threads: as sessions.h says.
#include "vm/trace/specs.h"
#include "vm/trace/tokens.h"
#include "vm/trace/tracers.h"

namespace clause::trace {
namespace {

Term live_sequential_tracer(Heap& heap) {
  const Term tracer = sequential_tracer;
  return is_live_tracer(tracer) ? describe_tracer(heap, tracer) : Term::boolean(false);
}

Result setting(Context& context, Term flag) {
  const std::lock_guard lock(mutex);
  if (flag.same_word("sequential_tracer"_atom)) return live_sequential_tracer(context.heap);
  return flag.same_word("trace_control_word"_atom) ? Term::small(control_word) : badarg();
}

Result swap_setting(Context& context, Term flag, Term value) {
  if (const Term module = tracer_module_to_load(value); !module.is_none()) {
    return load_tracer_then(context, module, "clause_trace"_atom, "swap_setting"_atom, {flag, value});
  }
  const std::lock_guard lock(mutex);
  Term old = Term::none();
  if (flag.same_word("trace_control_word"_atom)) {
    old = swap_control_word(value);
  } else if (flag.same_word("reset_seq_trace"_atom)) {
    reset_tokens();
    old = Term::boolean(true);
  } else if (const Term tracer = value.is_false() ? value : parse_tracer(value);
             tracer.is_false() || is_live_tracer(tracer)) {
    old = live_sequential_tracer(context.heap);
    sequential_tracer = tracer;
  }
  return old.is_none() ? "error"_atom : context.heap.tuple("ok"_atom, old);
}

// OTP's `trace` calls this to have the module loaded, and other tracer modules may pass questions on to it.
Result default_tracer_is_enabled(Context& /*context*/, Term tag, Term tracer, Term tracee) {
  const bool is_alive = (tracer.is_local_pid() || tracer.is_local_port()) && is_live_tracer(tracer);
  if (!is_alive) return tag.same_word("trace_status"_atom) ? "remove"_atom : "discard"_atom;
  return tracer.same_word(tracee) ? "discard"_atom : "trace"_atom;
}

constexpr Builtin kBuiltins[] = {builtin<default_tracer_is_enabled>("erl_tracer", "enabled"),
                                 builtin<setting>("clause_trace", "setting"),
                                 builtin<swap_setting>("clause_trace", "swap_setting")};
const BuiltinTable table(kBuiltins);

}  // namespace
}  // namespace clause::trace
