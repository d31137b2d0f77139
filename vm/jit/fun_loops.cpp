// vm/jit/fun_loops.cpp: finds the functions that loop over a fun, and the funs that are worth a copy of one.
#include "vm/jit/fun_loops.h"

#include "vm/code/module.h"
#include "vm/execution/frames.h"
#include "vm/jit/jit.h"
#include "vm/jit/translate/outline.h"

namespace clause::jit {
namespace {

// Each stands for a time slice, so that together they have cost about as much as the copy will.
constexpr uint8_t kSamplesForCopy = 4;
constexpr size_t kMostLoopNodes = 400;

template <class Visit>
void each_call(const Graph& graph, Visit visit) {
  for (const Block* block : graph.blocks) {
    for (const Node* node : block->nodes) {
      if (node->is<op::Call>()) visit(node->as<op::Call>().callee, node->as<op::Call>().arguments);
      if (node->is<op::TailCall>()) visit(node->as<op::TailCall>().callee, node->as<op::TailCall>().arguments);
    }
  }
}

const Lambda* lambda_with(const Function& body) {
  const auto has_body = [&](const Lambda* lambda) { return lambda->function.load(std::memory_order_relaxed) == &body; };
  const auto found = std::ranges::find_if(body.module.lambdas, has_body);
  return found == body.module.lambdas.end() ? nullptr : *found;
}

// The call is either of the loop, or of the fun by the loop.
std::optional<Unit> loop_under_way(Context& context) {
  const Machine& machine = *context.machine;
  if (machine.target->type != Callable::Type::function) return std::nullopt;
  const auto& callee = static_cast<const Function&>(*machine.target);
  if (const size_t argument = callee.fun_argument.load(std::memory_order_relaxed); argument != 0) {
    const Term fun = machine.x[argument - 1];
    if (!fun.is_fun() || fun.as<Fun>().target->type != Callable::Type::lambda) return std::nullopt;
    const auto* lambda = static_cast<const Lambda*>(fun.as<Fun>().target);
    return Unit{&callee, lambda, lambda->function.load(std::memory_order_acquire)};
  }
  const Frame caller(context.stack.pointer);
  const Origin* origin = caller.is_native() ? caller.site().origin : nullptr;
  if (origin == nullptr || origin->step->opcode != bytecode::Opcode::CallFun) return std::nullopt;
  if (origin->function->fun_argument.load(std::memory_order_relaxed) == 0) return std::nullopt;
  return Unit{origin->function, nullptr, &callee};
}

}  // namespace

bool note_fun_loop(const Graph& graph) {
  const Function& function = *graph.unit.function;
  if (function.fun_argument != 0 || graph.node_count > kMostLoopNodes) return false;
  const Vector<Node*>& parameters = graph.blocks[0]->parameters;
  uint32_t called = 0;
  uint32_t passed_on = 0;
  each_call(graph, [&](const Callee& callee, std::span<Node*> arguments) {
    for (size_t index = 0; index < parameters.size(); ++index) {
      if (callee.kind == Callee::Kind::fun && callee.value == parameters[index]) called |= 1U << index;
      if (callee.kind == Callee::Kind::self && arguments[index] == parameters[index]) passed_on |= 1U << index;
    }
  });
  if ((called & passed_on) == 0) return false;
  static constinit std::atomic<uint32_t> latest_number{0};
  function.loop_number = ++latest_number;
  function.fun_argument = static_cast<uint8_t>(std::countr_zero(called & passed_on) + 1);
  return true;
}

void sample_fun_loop(Context& context) {
  std::optional<Unit> unit = settings.enabled ? loop_under_way(context) : std::nullopt;
  if (!unit || unit->body == nullptr || unit->body->samples.load(std::memory_order_relaxed) >= kSamplesForCopy) return;
  if (++unit->body->samples != kSamplesForCopy) return;
  if (unit->lambda == nullptr) unit->lambda = lambda_with(*unit->body);
  const Routine* routine = unit->body->routine.load(std::memory_order_acquire);
  if (unit->lambda != nullptr && routine != nullptr && weight_if_inlined(*routine, kHeaviestLoopedFun))
    compile_soon(*unit);
}

}  // namespace clause::jit
