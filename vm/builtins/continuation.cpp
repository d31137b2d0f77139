// vm/builtins/continuation.cpp: callables for the builtins that no module exports.
//
// Threads: any; one mutex guards the list of them.
#include "vm/builtins/continuation.h"

#include <forward_list>
#include <mutex>

#include "vm/code/callable.h"

namespace clause {
namespace {

Result always_badarg(Context& /*context*/, const Term* /*arguments*/) { return badarg(); }
constexpr Builtin kRefusal{"", "", 0, always_badarg};

const Export& hidden_export(Term module, Term name, uint32_t arity, const Builtin& builtin) {
  static std::mutex mutex;
  static auto& exports = *new std::forward_list<Export>;  // other threads may still use them while the VM exits
  const std::lock_guard lock(mutex);
  for (const Export& known : exports) {
    const bool same_name = known.module_name.same_word(module) && known.name.same_word(name) && known.arity == arity;
    if (same_name && known.builtin == &builtin) return known;
  }
  Export& created = exports.emplace_front(module, name, arity);
  created.builtin = &builtin;
  return created;
}

}  // namespace

const Callable& make_continuation(const Builtin& builtin) {
  return hidden_export(intern(builtin.module), intern(builtin.name), builtin.arity, builtin);
}

Result badarg_in(Context& context, Term call) {
  const Tuple parts(call);
  const std::span<const Term> arguments = parts.elements().subspan(2);
  return context.tail_call(hidden_export(parts[0], parts[1], static_cast<uint32_t>(arguments.size()), kRefusal),
                           arguments);
}

}  // namespace clause
