// vm/jit/jit.cpp: when and where a function is compiled, entering native code, and its slow paths that collect.
#include "vm/jit/jit.h"

#include <algorithm>
#include <cstdio>
#include <deque>
#include <mutex>

#include "vm/jit/backend.h"
#include "vm/jit/build/builder.h"
#include "vm/runtime/collector.h"
#include "vm/runtime/frames.h"
#include "vm/scheduler/port_task.h"
#include "vm/support/log.h"

namespace clause::jit {

namespace {

const void* compile_now(const Function& function) {
  if (function.claimed.exchange(true)) return nullptr;
  const Routine& routine = routine_of(function);
  Graph graph(function);
  NativeCode code;
  if (build_graph(graph)) {
    analyse(graph);
    if (settings.dump_ir) std::fputs(print(graph).c_str(), stderr);
    code = emit(graph);
  }
  if (logs_debug()) log_debug((code.entry != nullptr ? "compiled " : "could not compile ") + name_of(function));
  publications.fetch_add(1, std::memory_order_release);
  if (code.entry != nullptr) install_native_code(routine, code.entry, code.fun_entry);
  return function.native.load(std::memory_order_acquire);
}

// Compiles on a scheduler that has nothing else to do, one function at each turn.
class Backlog final : public PortTask {
public:
  // Gives false if every scheduler is busy, or the function is waiting here already.
  bool add(const Function& function) {
    const std::lock_guard lock(mutex_);
    if (std::find(functions_.begin(), functions_.end(), &function) != functions_.end()) return false;
    if (!is_scheduled_ && !schedule_on_idle_scheduler()) return false;
    is_scheduled_ = true;
    functions_.push_back(&function);
    return true;
  }

  void remove(const Module& module) {
    const std::lock_guard lock(mutex_);
    std::erase_if(functions_, [&](const Function* function) { return &function->module == &module; });
  }

private:
  bool run() override {
    if (const Function* function = take()) compile_now(*function);
    const std::lock_guard lock(mutex_);
    is_scheduled_ = !functions_.empty();
    return is_scheduled_;
  }

  const Function* take() {
    const std::lock_guard lock(mutex_);
    if (functions_.empty()) return nullptr;
    const Function* function = functions_.front();
    functions_.pop_front();
    return function;
  }

  std::mutex mutex_;
  std::deque<const Function*> functions_;
  bool is_scheduled_ = false;
};

Backlog& backlog() {
  static auto* const the_backlog = new Backlog;
  return *the_backlog;
}

}  // namespace

const void* compile(const Function& function) {
  // It comes here again if it gets hot a second time, and is then worth waiting for.
  function.calls.store(0, std::memory_order_relaxed);
  if (function.claimed.load(std::memory_order_relaxed)) return nullptr;
  if (settings.threshold != 0 && backlog().add(function)) return nullptr;
  return compile_now(function);
}

void cancel_compiling(const Module& module) { backlog().remove(module); }

Next enter(Machine& machine, const void* address) {
  Stack& stack = machine.context->stack;
  stack.reserve(0);  // the red zone must be free
  const Next next = enter_native_code(machine, address);
  if (next == Next::act && Frame(stack.pointer).is_native()) {
    const Site& site = Frame(stack.pointer).site();
    machine.builtin = site.builtin;
    machine.builtin_arguments = machine.x;
    machine.builtin_was_tail_call = site.is_tail_call;
  }
  return next;
}

Result collect_in_slow_path(Machine& machine, Result result) {
  Context& context = *machine.context;
  const uint16_t live = Frame(context.stack.pointer).site().registers;
  for (size_t index = 0; index < Machine::kSavedRegisters; ++index) {
    if ((live >> index & 1) == 0) machine.saved[index] = Term::nil();
  }
  // The result rides in the place of a register that holds no value.
  Term& carried = machine.saved[std::countr_one(live)];
  carried = result.value();
  collect_garbage(context, Collection::needed, machine.saved);
  return context.survives_collection() ? carried : Context::stop();
}

Result reserve_in_slow_path(Machine& machine, size_t words) {
  Heap& heap = machine.context->heap;
  heap.retract(heap.allocate(words));
  if (!heap.wants_collection) return Term::nil();
  const Result result = collect_in_slow_path(machine, Term::nil());
  heap.retract(heap.allocate(words));
  return result;
}

void grow_stack(Machine& machine) {
  Stack& stack = machine.context->stack;
  stack.reserve(stack.capacity() - std::min(stack.used(), stack.capacity()) + 1);  // native code checks again
}

}  // namespace clause::jit
