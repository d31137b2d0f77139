// vm/process/dispatcher.cpp: takes over whatever a tier cannot do by itself and hands back as a Next, such as a
// call into the other tier, loading a module or unwinding.
#include "vm/process/dispatcher.h"

#include <algorithm>

#include "vm/code/lambdas.h"
#include "vm/code/module.h"
#include "vm/collector/collector.h"
#include "vm/context/builtin.h"
#include "vm/context/trace_hooks.h"
#include "vm/execution/frames.h"
#include "vm/execution/operations.h"
#include "vm/execution/stacktrace.h"
#include "vm/execution/unwinding.h"
#include "vm/interpreter/interpreter.h"
#include "vm/jit/fun_loops.h"
#include "vm/jit/jit.h"
#include "vm/memory/literals.h"
#include "vm/process/process.h"
#include "vm/support/address_space.h"

namespace clause {
namespace {

Machine& this_threads_machine() {
  thread_local Machine* machine = nullptr;
  if (machine == nullptr) machine = new (reserve_address_space(sizeof(Machine))) Machine;
  return *machine;
}

class Dispatcher {
public:
  Dispatcher(Context& context, bool traced, Outcome& outcome)
      : context_(context), machine_(this_threads_machine()), traced_(traced), outcome_(outcome) {
    context.machine = &machine_;
    machine_.x[0] = Term::nil();
    machine_.first_reductions = context.reductions;
    machine_.foreign.withdraw();
  }

  void run() {
    for (Next next = Next::resume; !stopped_;) {
      switch (next) {
        case Next::call: next = call(); break;
        case Next::resume: next = resume(); break;
        case Next::interpret: next = interpret_step(context_, traced_); break;
        case Next::act: next = act(); break;
        case Next::wait: next = wait(); break;
        case Next::preempt: next = stop(Stop::preempted); break;
        case Next::kill: next = stop(Stop::killed); break;
      }
    }
  }

private:
  Next stop(Stop stop) {
    outcome_.stop = stop;
    stopped_ = true;
    return Next::kill;
  }

  // Gives false if the process did not survive.
  bool collect_if_wanted(size_t live_registers) {
    if (!context_.heap.wants_collection) return true;
    collect_garbage(context_, Collection::needed, {machine_.x, live_registers});
    return context_.survives_collection();
  }

  Next wait() { return stop(note_waiting(context_) && !context_.survives_collection() ? Stop::killed : Stop::waiting); }

  Next postpone_call(Stop why) {
    size_t count = machine_.target->arity;
    if (machine_.target->type == Callable::Type::lambda) machine_.x[count++] = machine_.fun;
    push_pending_call(context_.stack, *machine_.target, {machine_.x, count});
    return stop(why);
  }

  Next call() {
    if (context_.reductions <= 0) {
      jit::sample_fun_loop(context_);
      return postpone_call(Stop::preempted);
    }
    switch (machine_.target->type) {
      case Callable::Type::function: return call_function(static_cast<const Function&>(*machine_.target));
      case Callable::Type::exported: return call_export(static_cast<const Export&>(*machine_.target));
      case Callable::Type::lambda: break;
    }
    return call_lambda(static_cast<const Lambda&>(*machine_.target));
  }

  // A traced process is interpreted, but may return into native code. With no reductions, that leaves at its next call.
  [[gnu::noinline]] Next enter_until_next_call(const void* address) {
    Process& process = Process::of(context_);
    const int64_t held_back = std::exchange(process.reductions, 0);
    process.reductions_granted -= held_back;
    const Next next = jit::enter(context_, address);
    process.reductions += held_back;
    process.reductions_granted += held_back;
    if (next != Next::preempt || process.reductions <= 0) return next;
    machine_.x[0] = Term::nil();
    return Next::resume;
  }

  Next return_to_native(const void* address) {
    ++context_.stack.pointer;
    return traced_ ? enter_until_next_call(address) : jit::enter(context_, address);
  }

  Next call_function(const Function& function, bool is_remote = false) {
    if (!collect_if_wanted(function.arity)) return Next::kill;
    if (traced_) [[unlikely]] {
      trace::calling(context_, function, is_remote);
      return interpret_call(context_, routine_of(function), traced_);
    }
    const void* native = function.native.load(std::memory_order_acquire);
    if (native == nullptr && jit::is_hot(function)) native = jit::compile(function);
    if (native != nullptr) return jit::enter(context_, native);
    return interpret_call(context_, routine_of(function), traced_);
  }

  Next call_export(const Export& target) {
    if (target.builtin != nullptr) {
      if (traced_) trace::calling(context_, target, /*is_remote=*/true);
      --context_.reductions;
      return finish_builtin(target.builtin->function(context_, machine_.x), &target);
    }
    const Function* function = target.function.load(std::memory_order_acquire);
    if (function == nullptr && load_directly(target.module_name) != nullptr) {
      function = target.function.load(std::memory_order_acquire);
    }
    if (function != nullptr) return call_function(*function, /*is_remote=*/true);
    return finish_builtin(call_undefined(context_, target.module_name, target.name, target.arity), nullptr);
  }

  Next call_lambda(const Lambda& lambda) {
    const Function* body = lambda.function.load(std::memory_order_acquire);
    if (body == nullptr) body = body_of(lambda);
    if (body == nullptr) return finish_builtin(call_missing_lambda(context_, lambda, machine_.fun), nullptr);
    const std::span<const Term> environment = machine_.fun.as<Fun>().environment();
    std::copy(environment.begin(), environment.end(), machine_.x + lambda.arity);
    return call_function(*body);
  }

  Next finish_builtin(Result result, const Export* builtin) {
    if (result.ok()) {
      machine_.x[0] = result.value();
      return Next::resume;
    }
    machine_.result = result;
    machine_.builtin = builtin;
    machine_.builtin_arguments = machine_.x;
    machine_.builtin_was_tail_call = false;
    return Next::act;
  }

  Next resume() {
    if (!collect_if_wanted(1)) return Next::kill;
    Stack& stack = context_.stack;
    const Frame frame(stack.pointer);
    if (frame.is_native()) return return_to_native(frame.return_address());
    if (frame.is_interpreted()) return interpret_resume(context_, traced_);
    if (frame.is_bottom()) return stop(Stop::finished);
    PendingCall& call = frame.pending();
    if (call.target == trace::return_frame_target) [[unlikely]] {
      trace::returning(context_);
      return Next::resume;
    }
    std::copy_n(call.terms(), call.count, machine_.x);
    machine_.target = call.target;
    if (call.target->type == Callable::Type::lambda) machine_.fun = machine_.x[call.count - 1];
    stack.pointer = frame.caller().start();
    return Next::call;
  }

  Next act() {
    switch (machine_.result.action()) {
      case Result::Action::fail:
      case Result::Action::raise: return unwind();
      case Result::Action::tail_call: leave_tail_caller(); return Next::call;
      case Result::Action::pause:
        if (machine_.target == nullptr) return stop(Stop::paused);  // restart_with_call() has laid out the stack
        leave_tail_caller();
        return postpone_call(Stop::paused);
      case Result::Action::stop: break;
    }
    return Next::kill;
  }

  // A function that ends by calling a builtin keeps its frame, to appear in the trace of an error.
  void leave_tail_caller() {
    if (traced_ && always_raises(*machine_.target)) return;
    if (machine_.builtin_was_tail_call) context_.stack.pointer = Frame(context_.stack.pointer).caller().start();
    if (traced_ && machine_.target == machine_.builtin) trace::builtin_continues(context_);
  }

  Next unwind() {
    const Frame frame = find_handler(context_.stack);
    unwind_to(context_, frame, machine_.result);
    if (frame.is_native()) return return_to_native(frame.site().handler);
    if (!frame.is_bottom()) return interpret_handler(context_, traced_);
    outcome_.exception_class = machine_.x[0];
    outcome_.reason = machine_.x[1];
    const bool is_exit = outcome_.exception_class.same_word("exit"_atom);  // whose reason carries no trace
    outcome_.stacktrace = is_exit ? Term::nil() : build_stacktrace(context_.heap, machine_.x[2]);
    return stop(Stop::finished);
  }

  Context& context_;
  Machine& machine_;
  const bool traced_;
  Outcome& outcome_;
  bool stopped_ = false;
};

// The outcome is written in place: to copy it right after a narrow store would stall the processor.
Outcome run_slice(Context& context, bool traced) {
  Outcome outcome{Stop::finished};
  Dispatcher(context, traced, outcome).run();
  return outcome;
}

[[gnu::noinline]] Outcome run_watched(Context& context) {
  const trace::Turn turn;
  const Outcome outcome = run_slice(context, trace::scheduled_in(context));
  trace::scheduled_out(context, outcome.stop == Stop::finished || outcome.stop == Stop::killed);
  return outcome;
}

}  // namespace

void start_with_call(Context& context, Term module, Term function, Term arguments) {
  constexpr size_t kFewArguments = 8;
  Term few[kFewArguments];
  uint32_t arity = 0;
  Term rest = arguments;
  for (; rest.is_cons() && arity < kFewArguments; rest = rest.tail()) few[arity++] = rest.head();
  reset_stack(context.stack);
  if (const Export* target = rest.is_nil() ? find_export(module, function, arity) : nullptr) {
    push_pending_call(context.stack, *target, {few, arity});
  } else {
    const Term call[] = {module, function, arguments};
    push_pending_call(context.stack, export_of("erlang"_atom, "apply"_atom, 3), call);
  }
}

Result restart_with_call(Context& context, Term module, Term function, Term arguments) {
  start_with_call(context, module, function, arguments);
  context.machine->target = nullptr;
  return Result::action(Result::Action::pause);
}

Outcome run(Context& context) {
  const LiteralSharing sharing;
  return trace::watches(context.id, trace::kSlices) ? run_watched(context) : run_slice(context, /*traced=*/false);
}

}  // namespace clause
