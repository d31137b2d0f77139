// vm/jit/build/calls.cpp: calls of every kind, and when and how one is inlined.
#include <algorithm>

#include "vm/code/lambdas.h"
#include "vm/exec/trace_hooks.h"
#include "vm/jit/build/builder.h"
#include "vm/jit/helpers.h"
#include "vm/jit/jit.h"
#include "vm/runtime/operations.h"

namespace clause::jit {
namespace {

using bytecode::Opcode;

// In the units of Outline::common_weight.
constexpr uint32_t kTinyWeight = 6;        // no more than the call itself costs, so inlined wherever it is not rare
constexpr uint32_t kSmallWeight = 28;      // inlined where the call is frequent
constexpr uint32_t kMostRareWeight = 40;   // of the callee's rare steps, which are copied too
constexpr uint32_t kInliningBudget = 120;  // for all that is inlined into one function

constexpr size_t kDeepestInlining = 4;
constexpr size_t kMostInlinedSteps = 200;  // a longer routine is not even weighed

// Rare steps count half.
uint32_t inlining_cost(const Outline& outline) { return (outline.common_weight + outline.total_weight) / 2; }

// The target of a fun that was made here or is a constant.
const Callable* known_target(const Node& fun) {
  if (!fun.type.is(kFun)) return nullptr;
  if (fun.is_constant()) return fun.constant().as<Fun>().target;
  return fun.op == Op::Build ? fun.inputs[kFunTarget]->constant().as_pointer<const Callable>() : nullptr;
}

// The lambda that the interpreter has seen a step call, if it has seen it call nothing else; or null.
const Lambda* only_lambda_seen(const Step& step, size_t arity) {
  const auto* target = static_cast<const Callable*>(step.detail.load(std::memory_order_acquire));
  if (target == nullptr || target->type != Callable::Type::lambda || target->arity != arity) return nullptr;
  if ((step.seen.load(std::memory_order_relaxed) & Step::kManyTargets) != 0) return nullptr;
  return static_cast<const Lambda*>(target);
}

// Only then is it sure that the module has not been freed: it is the compiled function's own, or was found current.
bool is_within(const Scope* scope, const Module& module) {
  while (scope != nullptr && &scope->routine.function->module != &module) scope = scope->outer;
  return scope != nullptr;
}

// Whether tracing is likely to begin while a call of this routine is under way: it waits, or sets tracing up itself.
bool may_become_traced(const Routine& routine) {
  return std::ranges::any_of(routine.steps, [](const Step& step) {
    if (step.opcode != Opcode::CallImport) return step.opcode == Opcode::Wait || step.opcode == Opcode::WaitTimeout;
    const Export& callee = *step.operands[0].import;
    return callee.module_name.same_word("trace"_atom) || callee.module_name.same_word("dbg"_atom) ||
           (callee.module_name.same_word("erlang"_atom) && atom_text(callee.name).starts_with("trace"));
  });
}

Predicate nothing_is_traced() {
  return !Predicate{Condition::FlagSet, {}, {}, reinterpret_cast<int64_t>(&trace::has_patterns)};
}

}  // namespace

void Builder::translate_call() {
  switch (step().opcode) {
    case Opcode::Call:
    case Opcode::TailCall: call_function(*operand(0).function, x_values(operand(0).function->arity)); break;
    case Opcode::CallImport:
    case Opcode::TailCallImport: call_export(*operand(0).import, x_values(operand(0).import->arity)); break;
    case Opcode::CallFun:
    case Opcode::TailCallFun: {
      const Value fun = read(1);
      call_fun(fun, x_values(count(0)));
      break;
    }
    case Opcode::Apply:
    case Opcode::TailApply: apply(count(0)); break;
    default: call_guard(); break;
  }
}

void Builder::call_guard() {
  constexpr size_t kFirstArgument = 3;
  std::vector<Value> arguments;
  for (size_t index = kFirstArgument; index < step().operand_count; ++index) arguments.push_back(read(index));
  const Export& guard = *operand(1).import;
  if (guard.builtin == nullptr) {
    beyond_limits_ = true;
  } else if (!try_intrinsic(guard, arguments)) {
    call_generically(guard, arguments);
  }
}

bool Builder::is_tail_call() const {
  const Opcode opcode = step().opcode;
  return opcode == Opcode::TailCall || opcode == Opcode::TailCallImport || opcode == Opcode::TailCallFun ||
         opcode == Opcode::TailApply;
}

// Gives the current guard or call its result.
void Builder::deliver(const Value& result) {
  if (block_ == nullptr) return;
  if (step().opcode == Opcode::Guard) return write(2, result);
  if (is_tail_call()) return return_value(result);
  const Value kept = result;  // which may be a reference to a register
  clobber(*here_.scope, state_);
  x(0) = kept;
}

// Returns from the compiled function, or goes on after the call that was inlined.
void Builder::return_value(const Value& result) {
  const Position to = here_.scope->return_to;
  if (to.scope == nullptr) {
    add(Op::Return, {term(result)});
    block_ = nullptr;
    return;
  }
  state_.values[to.scope->base] = result;
  state_.values.resize(to.scope->end());
  next_ = to;
}

// Without a callee, the last input is a fun or, if `through_address`, the address of a Callable.
void Builder::emit_call(const Callable* callee, std::span<Node* const> inputs, bool through_address) {
  const bool leaves = call_leaves();
  Node* call = add(leaves ? Op::TailCall : Op::Call, inputs, through_address ? 1 : 0);
  call->callee = callee;
  if (leaves) {
    block_ = nullptr;
    return;
  }
  // An inlined function that ends in a call has left the stack by then.
  if (is_tail_call()) call->origin = here_.scope->caller;
  state_.context = nullptr;
  for (Value& value : state_.values) value.unboxed = nullptr;
  deliver(value_of(may_raise(call)));
}

void Builder::call_builtin(const Export& builtin, Values arguments) {
  const bool leaves = call_leaves();
  Node* call = builtin_helper(builtin, terms(arguments));
  if (always_raises(builtin)) return raise_by(call);
  call->op = leaves ? Op::TailBuiltin : Op::CallBuiltin;
  if (leaves) {
    block_ = nullptr;
    return;
  }
  for (Value& value : state_.values) value.unboxed = nullptr;
  deliver(value_of(may_raise(call)));
}

void Builder::call_function(const Function& callee, Values arguments) {
  if (!should_inline(callee)) return emit_call(&callee, terms(arguments));
  if (may_become_traced(here_.scope->routine)) {
    Arrivals traced;
    require(nothing_is_traced(), traced);
    detour(traced, Heat::cold, [&] { emit_call(&callee, terms(arguments)); });
  }
  inline_call(callee, arguments);
}

void Builder::call_export(const Export& callee, Values arguments) {
  if (callee.builtin != nullptr) {
    if (!try_intrinsic(callee, arguments)) call_builtin(callee, arguments);
    return;
  }
  const Function* function = callee.function.load(std::memory_order_acquire);
  if (function == nullptr || !should_inline(*function)) return emit_call(&callee, terms(arguments));
  Arrivals replaced;
  require_current(function->module, replaced);
  if (block_ != nullptr && may_become_traced(here_.scope->routine)) require(nothing_is_traced(), replaced);
  detour(replaced, Heat::cold, [&] { emit_call(&callee, terms(arguments)); });
  inline_call(*function, arguments);
}

void Builder::require_current(const Module& module, const Exit& failure) {
  if (std::ranges::find(graph_.modules, module.status) == graph_.modules.end()) graph_.modules.push_back(module.status);
  require(!Predicate{Condition::FlagSet, {}, {}, reinterpret_cast<int64_t>(&module.status->superseded)}, failure);
}

void Builder::call_fun(const Value& fun, std::vector<Value> arguments) {
  const auto arity = std::ssize(arguments);
  Arrivals unfit;
  require({Condition::FunOf, fun, {}, arity}, unfit);
  detour(unfit, Heat::cold, [&] {
    std::vector<Node*> inputs = terms(arguments);
    inputs.insert(inputs.begin(), {small(arity), term(fun)});
    raise_by(helper(helpers::bad_fun, inputs));
  });
  if (block_ == nullptr) return;
  const auto call_unknown = [&] {
    std::vector<Node*> inputs = terms(arguments);
    inputs.push_back(fun.node);
    emit_call(nullptr, inputs);
  };
  const Callable* target = known_target(*fun.node);
  if (target != nullptr && target->type == Callable::Type::exported) {
    return call_export(static_cast<const Export&>(*target), arguments);
  }
  if (target != nullptr) {
    const Function* body = body_of(static_cast<const Lambda&>(*target));
    const bool is_safe = body != nullptr && is_within(here_.scope, body->module);
    return is_safe ? call_lambda(*body, fun, std::move(arguments)) : call_unknown();
  }

  const Lambda* likely = only_lambda_seen(step(), arguments.size());
  const Function* body = likely != nullptr ? body_of(*likely) : nullptr;
  // A library's loop serves every caller, whichever of them came first.
  if (body == nullptr || &body->module != &graph_.function.module || !should_inline(*body)) return call_unknown();
  Arrivals other;
  require(compare(Condition::SameWord, load(fun, kFunTarget).node, address_of(likely)), other);
  detour(other, Heat::hot, call_unknown);
  call_lambda(*body, fun, std::move(arguments));
}

void Builder::call_lambda(const Function& body, const Value& fun, std::vector<Value> arguments) {
  for (size_t index = 0; arguments.size() < body.arity; ++index) {
    arguments.push_back(load(fun, kFunEnvironment + index));
  }
  call_function(body, arguments);
}

// Calls the export if there is one; erlang:apply/3 does the loading, and whatever raises.
void Builder::apply(size_t arity) {
  std::vector<Node*> inputs = terms(x_values(arity + 2));
  Node* const module = inputs[arity];
  Node* const name = inputs[arity + 1];
  inputs.resize(arity);
  Arrivals unknown;
  Node* address = helper(helpers::find_export, {module, name, small(static_cast<int64_t>(arity))});
  require_value(address, unknown);
  detour(unknown, Heat::cold, [&] {
    const Value arguments[] = {value_of(module), value_of(name), make_list(inputs)};
    call_builtin(export_of("erlang"_atom, "apply"_atom, 3), arguments);
  });
  inputs.push_back(address);
  emit_call(nullptr, inputs, /*through_address=*/true);
}

const Outline& Builder::outline_of(const Routine& routine) {
  return outlines_.try_emplace(&routine, routine).first->second;
}

bool Builder::should_inline(const Function& callee) {
  if (block_ == nullptr || block_->cold || callee.module.awaits_library) return false;
  // When everything is compiled at once there is no profile, and inlining all that is small exercises it.
  const Routine* routine =
      settings.threshold == 0 ? &routine_of(callee) : callee.routine.load(std::memory_order_acquire);
  if (routine == nullptr || routine->steps.size() > kMostInlinedSteps) return false;
  size_t depth = 0;
  size_t copies = 0;
  for (const Scope* scope = here_.scope; scope != nullptr; scope = scope->outer) {
    ++depth;
    if (&scope->routine == routine) ++copies;
  }
  // Recursion is unrolled once, but a loop is not.
  if (depth > kDeepestInlining || copies > 1 || (copies == 1 && is_tail_call())) return false;
  const Outline& outline = outline_of(*routine);
  if (outline.has_loop || outline.calls_itself_last) return false;
  const uint32_t visits = visits_of(step());
  const bool is_frequent = visits == 0 || 4 * visits >= visits_of(here_.scope->routine.steps[0]);
  return outline.common_weight <= (is_frequent ? kSmallWeight : kTinyWeight) &&
         outline.total_weight - outline.common_weight <= kMostRareWeight &&
         inlined_weight_ + inlining_cost(outline) <= kInliningBudget;
}

// Runs the callee in a scope of its own. Its returns become arrivals at the step after the call.
void Builder::inline_call(const Function& callee, Values arguments) {
  if (block_ == nullptr) return;
  const Routine& routine = routine_of(callee);
  const Scope& outer = *here_.scope;
  Scope& scope = scopes_.emplace_back(Scope{routine, outline_of(routine), outer.end(), &outer});
  inlined_weight_ += inlining_cost(scope.outline);
  scope.return_to = is_tail_call() ? outer.return_to : here_.following();
  scope.caller = is_tail_call() ? outer.caller : origin();
  scope.handler = step().handler != bytecode::kNoLabel ? here_.with_step(step().handler) : outer.handler;

  std::vector<Value> passed;
  for (const Value& argument : arguments) passed.push_back(current(argument));
  clobber(outer, state_);
  state_.values.resize(scope.end());
  std::copy(passed.begin(), passed.end(), state_.values.begin() + static_cast<ptrdiff_t>(scope.base));
  const Position call = here_;
  next_ = {&scope};
  run(scope);
  here_ = call;
}

}  // namespace clause::jit
