// vm/builtins/prim_eval_builtins.cpp: the steps of a receive, as builtins, for stdlib/kernel/prim_eval.erl.
//
// Threads: the scheduler that is running the process.
#include "vm/context/builtin.h"
#include "vm/context/receive.h"
#include "vm/process/process.h"

namespace clause {
namespace {

Result peek(Process& process, Term timeout) {
  const Result message = peek_message(process);
  if (message.ok()) return process.heap.tuple(message.value());
  if (!message.value().is_none()) return message;

  const Result timed_out = receive_timed_out(process, timeout);
  if (!timed_out.ok()) return timed_out;
  if (timed_out.value().is_true()) return "timeout"_atom;
  process.awaiting.store(Awaiting::receive, std::memory_order_relaxed);
  return process.pause_then_call("prim_eval"_atom, "peek"_atom, {timeout});
}

// Unlike the instruction, a builtin cannot count on a peek having come first.
template <void (*Step)(Context&)>
Result after_peek(Process& process) {
  if (!process.mailbox.has_unseen()) return badarg();
  Step(process);
  return "ok"_atom;
}

constexpr Builtin kBuiltins[] = {
    builtin<peek>("prim_eval", "peek"),
    builtin<after_peek<skip_message>>("prim_eval", "skip"),
    builtin<after_peek<remove_message>>("prim_eval", "remove"),
};
const BuiltinTable table(kBuiltins);

}  // namespace
}  // namespace clause
