// vm/process/purging.cpp: searches every process for uses of purged modules, and frees those that have none.
#include "vm/process/purging.h"

#include <mutex>
#include <vector>

#include "vm/collector/collector.h"
#include "vm/collector/literal_retirement.h"
#include "vm/collector/stack_roots.h"
#include "vm/context/process_hooks.h"
#include "vm/execution/stacktrace.h"
#include "vm/jit/compiled_code.h"
#include "vm/jit/jit.h"
#include "vm/scheduler/epochs.h"

namespace clause {
namespace {

struct Purged {
  std::mutex mutex;
  std::vector<Module*> waiting;
  bool search_wanted = false;
  bool search_under_way = false;
};

Purged& purged() {
  static auto* const all = new Purged;
  return *all;
}

// Reads first, so that the flags of current modules stay in every core's cache.
void mark(ModuleStatus& status) {
  if (!status.in_use.load(std::memory_order_relaxed)) status.in_use.store(true, std::memory_order_relaxed);
}

void mark_module_of(const Callable& callable) {
  if (callable.type == Callable::Type::function) mark(*static_cast<const Function&>(callable).module.status);
}

class RawTraceMarker final : public RootVisitor {
public:
  void visit(std::span<Term> roots) override {
    for (const Term root : roots) {
      for (const Callable* callable : callables_in_raw_trace(root)) mark_module_of(*callable);
    }
  }
};

void mark_modules_used_by(Context& context) {
  if (context.stack.used() == 0) return;
  for (Frame frame(context.stack.pointer); !frame.is_bottom(); frame = frame.caller()) {
    if (frame.is_native()) {
      for (const auto& status : *frame.site().modules) mark(*status);
    } else if (frame.is_interpreted()) {
      mark_module_of(*frame.interpreted().routine->function);
    } else {
      mark_module_of(*frame.pending().target);
    }
  }
  RawTraceMarker marker;
  visit_stack_roots(context.stack, marker);
}

void free_module(std::unique_ptr<Module> module) {
  jit::free_code_of(*module);
  for (const Term literal : module->take_literals()) retire_literal(literal);
}

void search_if_wanted();

void finish_search(const std::vector<Module*>& modules) {
  const std::lock_guard lock(purged().mutex);
  for (Module* module : modules) {
    if (module->status->in_use) {
      purged().waiting.push_back(module);
      continue;
    }
    jit::cancel_compiling(*module);
    retire([module] { free_module(std::unique_ptr<Module>(module)); });
  }
  purged().search_under_way = false;
  if (purged().search_wanted) retire(search_if_wanted);
}

void search_if_wanted() {
  std::unique_lock lock(purged().mutex);
  if (purged().search_under_way || !std::exchange(purged().search_wanted, false)) return;
  purged().search_under_way = true;
  const std::vector<Module*> modules = std::exchange(purged().waiting, {});
  lock.unlock();
  for (const Module* module : modules) module->status->in_use = false;
  run_on_every_process(mark_modules_used_by, [modules] { finish_search(modules); });
}

}  // namespace

void free_when_unused(std::unique_ptr<Module> module) {
  withdraw_funs(*module);
  const std::lock_guard lock(purged().mutex);
  purged().waiting.push_back(module.release());
  purged().search_wanted = true;
  retire(search_if_wanted);
}

}  // namespace clause
