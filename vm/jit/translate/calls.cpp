// vm/jit/translate/calls.cpp: calls of every kind, and when one is inlined.
#include "vm/jit/translate/calls.h"

#include "vm/code/lambdas.h"
#include "vm/context/trace_hooks.h"
#include "vm/execution/operations.h"
#include "vm/execution/tiers.h"
#include "vm/jit/helpers.h"
#include "vm/jit/translate/objects.h"

#pragma GCC diagnostic ignored "-Winvalid-offsetof"  // a Lambda has a base class, but not a virtual one

namespace clause::jit {
namespace {

// In the units of Outline::weight.
constexpr uint32_t kTinyWeight = 6;        // no more than the call itself costs, so inlined wherever it is not rare
constexpr uint32_t kSmallWeight = 28;      // inlined where the call is frequent
constexpr uint32_t kInliningBudget = 120;  // for all that is inlined into one function

constexpr uint32_t kQuickWeight = 3, kQuickBudget = 24;  // the same two, where the effort is quick
constexpr size_t kDeepestInlining = 4;
constexpr size_t kMostInlinedSteps = 300;  // a longer routine is not even weighed

bool is_tail_call(const Builder& builder) {
  const Opcode opcode = builder.step().opcode;
  return opcode == Opcode::TailCall || opcode == Opcode::TailCallImport || opcode == Opcode::TailCallFun ||
         opcode == Opcode::TailApply;
}

bool leaves_function(const Builder& builder) {
  return is_tail_call(builder) && builder.scope().return_to.scope == nullptr;
}

// Returns from the compiled function, or goes on after the call that was inlined.
void return_value(Builder& builder, const Value& result) {
  if (const MaybePosition after_call = builder.return_from_scope(result)) return builder.continue_at(*after_call);
  builder.end_with(op::Return{builder.term(result)});
}

// The target that the interpreter has seen the step call, if it has seen it call nothing else; or null.
const Callable* only_target_seen(const Builder& builder, Callable::Type type, size_t arity) {
  const Step& step = builder.step();
  const auto* target = static_cast<const Callable*>(step.detail.load(std::memory_order_acquire));
  if (target == nullptr || target->type != type || target->arity != arity) return nullptr;
  return builder.can_guess() && !step.has_seen(Step::kVaries) ? target : nullptr;
}

// Only then is it sure that the module has not been freed: it is the compiled function's own, or was found current.
bool is_within(const Scope* scope, const Module& module) {
  while (scope != nullptr && &scope->routine.function->module != &module) scope = scope->outer;
  return scope != nullptr;
}

// Gives the callee's routine, and takes its weight from the budget; or null.
const Routine* choose_to_inline(Builder& builder, const Function& callee) {
  if (builder.is_cold() || callee.module.awaits_library || builder.step().has_seen(Step::kWrongGuess)) return nullptr;
  // When everything is compiled at once there is no profile, and inlining all that is small exercises it.
  const Routine* routine =
      settings.threshold == 0 ? &routine_of(callee) : callee.routine.load(std::memory_order_acquire);
  if (routine == nullptr || routine->steps.size() > kMostInlinedSteps) return nullptr;
  size_t depth = 0;
  size_t copies = 0;
  for (const Scope* scope = &builder.scope(); scope != nullptr; scope = scope->outer) {
    ++depth;
    if (&scope->routine == routine) ++copies;
  }
  // Recursion is unrolled once, but a loop is not.
  if (depth > kDeepestInlining || copies > 1 || (copies == 1 && is_tail_call(builder))) return nullptr;
  const uint32_t visits = visits_of(builder.step());
  const bool is_frequent = visits == 0 || 4 * visits >= visits_of(builder.scope().routine.steps[0]);
  const uint32_t limit = &callee == builder.graph.unit.body ? kHeaviestLoopedFun
                         : is_frequent                      ? kSmallWeight
                                                            : kTinyWeight;
  const std::optional<uint32_t> weight =
      weight_if_inlined(*routine, std::min(limit, kInliningBudget - builder.inlined_weight));
  if (!weight) return nullptr;
  if ((*weight > kQuickWeight || builder.inlined_weight > kQuickBudget) && !builder.affords_effort()) return nullptr;
  builder.inlined_weight += *weight;
  return routine;
}

void inline_call(Builder& builder, const Routine& routine, Values arguments) {
  if (builder.scope().outline.may_become_traced) {
    builder.require(op::FlagSet{&trace::has_patterns}, false, Builder::wrong_guess());
  }
  builder.inline_call(routine, arguments, is_tail_call(builder));
}

void make_call(Builder& builder, const Callee& callee, Values arguments) {
  const std::span<Node*> terms = builder.terms(arguments);
  if (leaves_function(builder)) {
    builder.end_with(op::TailCall{callee, terms});
    return;
  }
  Node* call = builder.add(op::Call{callee, terms});
  // An inlined function that ends in a call has left the stack by then.
  if (is_tail_call(builder)) call->origin = builder.scope().caller;
  builder.note_call();
  deliver(builder, builder.may_raise(call));
}

void call_builtin(Builder& builder, const Export& builtin, Values arguments) {
  if (try_in_line(builder, {builtin, arguments})) return;
  const std::span<Node*> terms = builder.terms(arguments);
  if (always_raises(builtin)) return builder.raise_by(builder.builtin_helper(builtin, terms));
  if (leaves_function(builder)) {
    builder.end_with(op::TailBuiltin{&builtin, terms});
    return;
  }
  Node* call = builder.add(op::CallBuiltin{&builtin, terms});
  builder.note_call();
  deliver(builder, builder.may_raise(call));
}

// Code that was compiled for one lambda serves only the calls that pass it on.
bool is_own_code(const Builder& builder, const Function& callee, Values arguments) {
  const Unit& unit = builder.graph.unit;
  if (&callee != unit.function || callee.module.awaits_library) return false;
  if (unit.lambda == nullptr) return true;
  const Type fun = builder.current(arguments[callee.fun_argument - 1]).type;
  return fun.kinds == kFun && fun.tag.same_word(Term::from_pointer(unit.lambda));
}

void call_function(Builder& builder, const Function& callee, Values arguments) {
  if (const Routine* routine = choose_to_inline(builder, callee)) return inline_call(builder, *routine, arguments);
  if (!is_own_code(builder, callee, arguments)) return make_call(builder, {Callee::Kind::known, &callee}, arguments);
  if (!leaves_function(builder) || !builder.try_looping(arguments)) make_call(builder, {Callee::Kind::self}, arguments);
}

void call_export(Builder& builder, const Export& callee, Values arguments) {
  if (callee.builtin != nullptr) return call_builtin(builder, callee, arguments);
  const Function* function = callee.function.load(std::memory_order_acquire);
  const Routine* routine = function != nullptr ? choose_to_inline(builder, *function) : nullptr;
  if (routine == nullptr) return make_call(builder, {Callee::Kind::known, &callee}, arguments);
  builder.graph.note_use_of(function->module);
  builder.require(op::FlagSet{&function->module.status->superseded}, false, Builder::wrong_guess());
  inline_call(builder, *routine, arguments);
}

void call_lambda(Builder& builder, const Function& body, const Value& fun, Values arguments) {
  Vector<Value> all(arguments.begin(), arguments.end(), &builder.graph.arena);
  for (size_t index = 0; all.size() < body.arity; ++index) all.push_back(load(builder, fun, kFunEnvironment + index));
  call_function(builder, body, all);
}

void call_unknown_fun(Builder& builder, const Value& fun, Values arguments) {
  make_call(builder, {Callee::Kind::fun, nullptr, fun.node}, arguments);
}

void call_known_fun(Builder& builder, const Callable& target, const Value& fun, Values arguments) {
  if (target.type == Callable::Type::exported)
    return call_export(builder, static_cast<const Export&>(target), arguments);
  const Unit& unit = builder.graph.unit;
  if (&target == unit.lambda) {
    Arrivals purged = builder.arrivals();
    const op::HasWord has_body{builder.address_of(unit.lambda), offsetof(Lambda, function),
                               Term::from_pointer(unit.body)};
    builder.require(has_body, true, builder.unlikely(purged));
    builder.detour(purged, Heat::cold, [&] { call_unknown_fun(builder, fun, arguments); });
    return call_lambda(builder, *unit.body, fun, arguments);
  }
  const Function* body = body_of(static_cast<const Lambda&>(target));
  if (body == nullptr || !is_within(&builder.scope(), body->module)) return call_unknown_fun(builder, fun, arguments);
  call_lambda(builder, *body, fun, arguments);
}

void call_fun(Builder& builder, uint64_t arity, const Value& given) {
  const Vector<Value> arguments = builder.first_x_values(arity);
  Arrivals unfit = builder.arrivals();
  builder.require(has_shape(given, Type::shaped(kFun, arity)), builder.unlikely(unfit));
  builder.detour(unfit, Heat::cold, [&] {
    Node* list = build_list(builder, builder.terms(arguments));
    builder.raise_by(builder.helper(helpers::bad_fun, "bad_fun", builder.nodes({builder.term(given), list})));
  });
  if (!builder.is_alive()) return;
  const Value fun = builder.current(given);
  if (!fun.type.tag.is_none())
    return call_known_fun(builder, *fun.type.tag.as_pointer<const Callable>(), fun, arguments);

  const auto* likely = static_cast<const Lambda*>(only_target_seen(builder, Callable::Type::lambda, arity));
  const Function* body = likely != nullptr ? body_of(*likely) : nullptr;
  // A library's loop serves every caller, whichever of them came first.
  if (body == nullptr || &body->module != &builder.graph.unit.function->module) {
    return call_unknown_fun(builder, fun, arguments);
  }
  builder.require(op::HasWord{fun.node, offset_of_word(kFunTarget), Term::from_pointer(likely)}, true,
                  Builder::wrong_guess());
  builder.state.refine(fun.node, Type::shaped(kFun, arity, Term::from_pointer(likely)));
  call_lambda(builder, *body, fun, arguments);
}

// Calls the export if there is one; erlang:apply/3 does the loading, and whatever raises.
void apply(Builder& builder, uint64_t arity) {
  const Vector<Value> registers = builder.first_x_values(arity + 2);
  const Values arguments = Values(registers).first(arity);
  const Value& module = registers[arity];
  const Value& name = registers[arity + 1];
  const auto* likely = static_cast<const Export*>(only_target_seen(builder, Callable::Type::exported, arity));
  if (likely != nullptr && !may_raise_in_caller(*likely)) {
    builder.require(related(Relation::same, module, builder.constant(likely->module_name)), Builder::wrong_guess());
    builder.require(related(Relation::same, name, builder.constant(likely->name)), Builder::wrong_guess());
    // By name, a builtin is called as any other function is, and so its caller's frame has gone if the call came last.
    if (likely->builtin != nullptr) return make_call(builder, {Callee::Kind::known, likely}, arguments);
    return call_export(builder, *likely, arguments);
  }
  Arrivals unknown = builder.arrivals();
  Node* found = builder.add(op::FindExport{builder.term(module), builder.term(name), static_cast<uint32_t>(arity)});
  found->edge = builder.leave(unknown);
  builder.detour(unknown, Heat::cold, [&] {
    const Value spread[] = {module, name, build_list(builder, builder.terms(arguments))};
    call_builtin(builder, export_of("erlang"_atom, "apply"_atom, 3), spread);
  });
  make_call(builder, {Callee::Kind::through, nullptr, found}, arguments);
}

void call_local(Builder& builder, const Function* callee) {
  call_function(builder, *callee, builder.first_x_values(callee->arity));
}

void call_import(Builder& builder, const Export* callee) {
  call_export(builder, *callee, builder.first_x_values(callee->arity));
}

void call_guard(Builder& builder, MaybePosition label, const Export* guard, Target /*result*/,
                const Vector<Value>& arguments) {
  if (guard->builtin == nullptr) {
    builder.is_beyond_limits = true;
  } else {
    try_in_line(builder, {*guard, arguments, label});
  }
}

MaybePosition settle_return(Builder& builder) { return builder.return_from_scope(builder.first_x_values(1)[0]); }

void translate_return(Builder& builder) { return_value(builder, builder.first_x_values(1)[0]); }

constexpr Translation kRows[] = {
    translation<Opcode::Call, call_local>(),
    translation<Opcode::TailCall, call_local>(),
    translation<Opcode::CallImport, call_import>(),
    translation<Opcode::TailCallImport, call_import>(),
    translation<Opcode::CallFun, call_fun>(),
    translation<Opcode::TailCallFun, call_fun>(),
    translation<Opcode::Apply, apply>(),
    translation<Opcode::TailApply, apply>(),
    translation<Opcode::Guard, call_guard>(),
    translation<Opcode::Return, translate_return, settle_return>(),
};

}  // namespace

std::span<const Translation> call_translations() { return kRows; }

void deliver(Builder& builder, const Value& result) {
  constexpr size_t kGuardResult = 2;  // which operand
  if (!builder.is_alive()) return;
  const Value kept = result;  // which may be a reference to a register
  if (builder.step().opcode == Opcode::Guard) return Target(builder, builder.step().operands[kGuardResult]).write(kept);
  if (is_tail_call(builder)) return return_value(builder, kept);
  Builder::clobber(builder.scope(), builder.state);
  builder.x(0) = kept;
}

// A function that loops over a fun first looks for a copy of itself that was compiled for that fun (fun_loops.h).
void translate_entry(Builder& builder) {
  const auto& [function, lambda, body] = builder.graph.unit;
  const size_t fun_argument = function->fun_argument;
  if (fun_argument == 0) return;
  const Value fun = builder.x(fun_argument - 1);
  if (lambda != nullptr)
    return builder.state.refine(fun.node, Type::shaped(kFun, lambda->arity, Term::from_pointer(lambda)));
  if (!builder.can_guess()) return;
  builder.require(is(fun, kFun), Builder::wrong_guess());
  Node* target = builder.add(op::Load{fun.node, offset_of_word(kFunTarget)});
  Node* loop = builder.add(op::Load{target, offsetof(Callable, loop)});
  Arrivals has_copy = builder.arrivals();
  builder.require(op::HasWord{loop, offsetof(FunLoop, number), Term::from_bits(function->loop_number)}, false,
                  has_copy);
  builder.detour(has_copy, Heat::cold, [&] {
    builder.end_with(
        op::TailCall{{Callee::Kind::through, nullptr, loop}, builder.terms(builder.first_x_values(function->arity))});
  });
}

}  // namespace clause::jit
