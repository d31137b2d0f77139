// vm/execution/frames.cpp: pushing the frames that belong to neither tier, and walking a stack.
#include "vm/execution/frames.h"

#include <algorithm>

#include "vm/code/lambdas.h"
#include "vm/code/module.h"

namespace clause {
namespace {

bool is_within(const Origin* origin, const Module& module) {
  for (; origin != nullptr; origin = origin->caller) {
    if (&origin->function->module == &module) return true;
  }
  return false;
}

}  // namespace

void reset_stack(Stack& stack) {
  stack.pointer = stack.base;
  // With room for the first call, so that a new process allocates its stack once.
  stack.reserve(PendingCall::kBottomWords + PendingCall::kWords + 4);
  stack.pointer -= PendingCall::kBottomWords;
  PendingCall& bottom = Frame(stack.pointer).pending();
  bottom.gate = clause_resume_gate;
  bottom.no_routine = nullptr;
  bottom.target = nullptr;
}

void push_pending_call(Stack& stack, const Callable& target, std::span<const Term> terms) {
  stack.reserve(PendingCall::kWords + terms.size());
  stack.pointer -= PendingCall::kWords + terms.size();
  PendingCall& call = Frame(stack.pointer).pending();
  call = {clause_resume_gate, nullptr, &target, terms.size()};
  std::copy(terms.begin(), terms.end(), call.terms());
}

bool is_running_module(Context& context, const Module& module) {
  if (context.stack.used() == 0) return false;
  for (Frame frame(context.stack.pointer); !frame.is_bottom(); frame = frame.caller()) {
    const Function* function = nullptr;
    if (frame.is_native()) {
      if (is_within(frame.site().origin, module)) return true;
    } else if (frame.is_interpreted()) {
      function = frame.interpreted().routine->function;
    } else if (frame.pending().target->type == Callable::Type::function) {
      function = static_cast<const Function*>(frame.pending().target);
    } else if (frame.pending().target->type == Callable::Type::lambda) {
      function = body_of(*static_cast<const Lambda*>(frame.pending().target));
    }
    if (function != nullptr && &function->module == &module) return true;
  }
  return false;
}

}  // namespace clause
