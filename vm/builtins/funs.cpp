// vm/builtins/funs.cpp: calling by name, and making and describing funs.
#include <algorithm>

#include "vm/code/lambdas.h"
#include "vm/code/module.h"
#include "vm/context/builtin.h"
#include "vm/data/bitstrings.h"
#include "vm/data/lists.h"
#include "vm/data/print.h"
#include "vm/execution/operations.h"
#include "vm/term/shorthands.h"

namespace clause {
namespace {

constexpr size_t kMaxArity = 255;

using AnyFun = Checked<&Term::is_fun>;

Result apply_fun(Context& context, Term fun, Term arguments) {
  const Result count = spread_arguments(context, arguments);
  return count.ok() ? call_fun(context, fun, static_cast<uint32_t>(count.value().as_small())) : count;
}

Result apply(Context& context, Atom module, Atom function, Term arguments) {
  const Result count = spread_arguments(context, arguments);
  return count.ok() ? call_by_name(context, module, function, static_cast<uint32_t>(count.value().as_small())) : count;
}

Result make_fun(Context& context, Atom module, Atom function, Natural arity) {
  if (arity.value > kMaxArity) return badarg();
  Term* words = context.heap.object(Kind::fun, 1, static_cast<uint8_t>(arity.value));
  words[1] = Term::from_pointer(&export_for_fun(module, function, static_cast<uint32_t>(arity.value)));
  return Term::object(words);
}

// Gives [] for a fun whose code is not loaded.
Term name_of(const Callable& target) {
  const Callable* named = target.type == Callable::Type::lambda ? body_of(static_cast<const Lambda&>(target)) : &target;
  return named != nullptr ? named->name : Term::nil();
}

Term lambda_item(Heap& heap, const Lambda& lambda, Term item) {
  if (item.same_word("index"_atom) || item.same_word("new_index"_atom)) return Term::small(lambda.index);
  if (item.same_word("uniq"_atom)) return Term::small(lambda.old_unique);
  if (item.same_word("new_uniq"_atom)) return make_binary(heap, lambda.md5);
  if (item.same_word("refc"_atom)) return Term::small(1);
  return Term::pid(0);  // a fun does not record which process made it
}

Result fun_item(Context& context, AnyFun term, Atom item) {
  Heap& heap = context.heap;
  Fun& fun = term.as<Fun>();
  const bool is_local = fun.target->type == Callable::Type::lambda;
  const auto answer = [&](Term value) { return heap.tuple(item.term(), value); };
  if (item.same_word("module"_atom)) return answer(fun.target->module_name);
  if (item.same_word("name"_atom)) return answer(name_of(*fun.target));
  if (item.same_word("arity"_atom)) return answer(Term::small(fun.arity()));
  if (item.same_word("env"_atom)) return answer(heap.list_of(fun.environment()));
  if (item.same_word("type"_atom)) return answer(is_local ? "local"_atom : "external"_atom);
  for (const Term name : {"index"_atom, "new_index"_atom, "uniq"_atom, "new_uniq"_atom, "pid"_atom, "refc"_atom}) {
    if (!item.same_word(name)) continue;
    return answer(is_local ? lambda_item(heap, static_cast<const Lambda&>(*fun.target), item) : "undefined"_atom);
  }
  return badarg();
}

Result fun_info(Context& context, AnyFun fun) {
  const bool is_local = fun.as<Fun>().target->type == Callable::Type::lambda;
  ListBuilder items(context.heap);
  const auto add = [&](std::initializer_list<Term> names) {
    for (const Term name : names) items.push(fun_item(context, fun, Atom(name)).value());
  };
  if (is_local) {
    add({"pid"_atom, "module"_atom, "new_index"_atom, "new_uniq"_atom, "index"_atom, "uniq"_atom});
  } else {
    add({"module"_atom});
  }
  add({"name"_atom, "arity"_atom, "env"_atom, "type"_atom});
  return items.finish();
}

Result fun_info_mfa(Context& context, AnyFun fun) {
  const Callable& target = *fun.as<Fun>().target;
  return context.heap.tuple(target.module_name, name_of(target), Term::small(target.arity));
}

Result fun_to_list(Context& context, AnyFun fun) { return string_from_utf8(context.heap, format_term(fun)); }

constexpr Builtin kBuiltins[] = {
    builtin<apply_fun>("erlang", "apply"),
    builtin<apply>("erlang", "apply"),
    builtin<make_fun>("erlang", "make_fun", Effects::local),
    builtin<fun_item>("erlang", "fun_info"),
    builtin<fun_info>("erlang", "fun_info"),
    builtin<fun_info_mfa>("erlang", "fun_info_mfa"),
    builtin<fun_to_list>("erlang", "fun_to_list"),
};
const BuiltinTable table(kBuiltins);

}  // namespace
}  // namespace clause
