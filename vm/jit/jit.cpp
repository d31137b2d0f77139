// vm/jit/jit.cpp: when and where a function is compiled, and compiled again; and entering native code.
#include "vm/jit/jit.h"

#include <algorithm>
#include <cstdio>
#include <deque>
#include <mutex>

#include "vm/execution/frames.h"
#include "vm/jit/emit/emit.h"
#include "vm/jit/emit/gates.h"
#include "vm/jit/fun_loops.h"
#include "vm/jit/ir/analysis.h"
#include "vm/jit/translate/translations.h"
#include "vm/scheduler/port_task.h"
#include "vm/support/log.h"

namespace clause::jit {
namespace {

struct Request {
  bool operator==(const Request&) const = default;

  Unit unit;
  Effort effort;
  const CompiledCode* replaced = nullptr;
};

// Exits may cost about as much as compiling again would, and twice that for each version that there has been.
uint32_t most_exits(const Graph& graph, const CompiledCode* earlier) {
  constexpr uint32_t kNodesWorthThreshold = 300;
  uint64_t most = uint64_t{std::max(settings.threshold, 1U)} * (1 + graph.node_count / kNodesWorthThreshold);
  for (; earlier != nullptr && most < INT32_MAX / 2; earlier = earlier->earlier) most *= 2;
  return static_cast<uint32_t>(std::min<uint64_t>(most, INT32_MAX));
}

// The threshold again, for each of the calls that made the function hot.
int64_t calls_for_thorough_code() { return int64_t{settings.threshold} * settings.threshold; }

std::unique_ptr<CompiledCode> translate_and_emit(const Request& request) {
  std::optional<Graph> graph(std::in_place, request.unit, request.effort);
  if (!build_graph(*graph)) return nullptr;
  if (note_fun_loop(*graph) && !build_graph(graph.emplace(request.unit, request.effort))) return nullptr;
  analyse(*graph);
  if (settings.dump_ir) std::fputs(print(*graph).c_str(), stderr);
  std::unique_ptr<CompiledCode> compiled = emit(*graph);
  if (compiled == nullptr) return nullptr;
  compiled->most_exits = most_exits(*graph, request.replaced);
  compiled->calls_left = calls_for_thorough_code();
  compiled->earlier = request.replaced;
  compiled->loop = {compiled->entry, request.unit.function->loop_number};
  return compiled;
}

// Gives false if another thread has the request in hand, or has dealt with it.
bool claim(const Request& request) {
  if (request.replaced != nullptr) return !request.replaced->is_being_replaced.exchange(true);
  return request.unit.lambda != nullptr || !request.unit.function->claimed.exchange(true);
}

void compile_now(const Request& request) {
  if (!claim(request)) return;
  const auto& [function, lambda, body] = request.unit;
  const Routine& routine = routine_of(*function);
  std::unique_ptr<CompiledCode> made = translate_and_emit(request);
  if (logs_debug()) {
    const char* outcome = made == nullptr               ? "could not compile "
                          : request.replaced != nullptr ? "recompiled "
                                                        : "compiled ";
    log_debug(outcome + name_of(request.unit) + (request.effort == Effort::thorough ? " thoroughly" : ""));
  }
  if (made == nullptr) return;
  const CompiledCode& compiled = keep(std::move(made));
  publications.fetch_add(1, std::memory_order_release);
  // Before the new code can be reached in any other way, and so be replaced in its turn.
  for (const CompiledCode* old = request.replaced; old != nullptr; old = old->earlier) redirect(*old, compiled);
  if (lambda != nullptr) return install_fun_loop(*lambda, *body, compiled.loop);
  install_native_code(routine, compiled.entry, compiled.block.executable);
}

// Compiles on a scheduler that has nothing else to do, one function at each turn.
class Backlog final : public PortTask {
public:
  // Gives false if every scheduler is busy, or the request is waiting here already.
  bool add(const Request& request) {
    const std::lock_guard lock(mutex_);
    if (std::ranges::find(requests_, request) != requests_.end()) return false;
    if (!is_scheduled_ && !schedule_on_idle_scheduler()) return false;
    is_scheduled_ = true;
    requests_.push_back(request);
    return true;
  }

  void remove(const Module& module) {
    const std::lock_guard lock(mutex_);
    std::erase_if(requests_, [&](const Request& request) {
      return &request.unit.function->module == &module || &request.unit.owner() == &module;
    });
  }

private:
  bool run() override {
    if (const std::optional<Request> request = take()) compile_now(*request);
    const std::lock_guard lock(mutex_);
    is_scheduled_ = !requests_.empty();
    return is_scheduled_;
  }

  std::optional<Request> take() {
    const std::lock_guard lock(mutex_);
    if (requests_.empty()) return std::nullopt;
    const Request request = requests_.front();
    requests_.pop_front();
    return request;
  }

  std::mutex mutex_;
  std::deque<Request> requests_;
  bool is_scheduled_ = false;
};

Backlog& backlog() {
  static auto* const the_backlog = new Backlog;
  return *the_backlog;
}

// A request comes here again if it is still waiting when it is due a second time, and is then worth waiting for.
void submit(const Request& request) {
  if (settings.threshold == 0 || !backlog().add(request)) compile_now(request);
}

Next leave_by_side_exit(Context& context) {
  const Machine& machine = *context.machine;
  const auto& compiled = *reinterpret_cast<const CompiledCode*>(machine.target);
  take_side_exit(context, compiled.exits, machine.result.value().bits());
  const bool has_proved_hot = compiled.calls_left.load(std::memory_order_relaxed) < 0;
  // Quick code is nearly as good, so there is no hurry to take the work from a scheduler that has been given it.
  constexpr int64_t kCallsBeforeAskingAgain = 1'000'000;
  if (has_proved_hot) compiled.calls_left.store(kCallsBeforeAskingAgain, std::memory_order_relaxed);
  if (compiled.is_being_replaced.load(std::memory_order_relaxed)) return Next::interpret;
  if (has_proved_hot || ++compiled.exits_taken % compiled.most_exits == 0) {
    submit({compiled.unit, has_proved_hot ? Effort::thorough : compiled.effort, &compiled});
  }
  return Next::interpret;
}

}  // namespace

const void* compile(const Function& function) {
  function.calls.store(0, std::memory_order_relaxed);
  if (!function.claimed.load(std::memory_order_relaxed)) {
    const Request request{{&function}, settings.threshold == 0 ? Effort::thorough : Effort::quick};
    const bool is_halfway = settings.threshold > 1 && ++function.times_hot % 2 == 1;
    is_halfway ? static_cast<void>(backlog().add(request)) : submit(request);
  }
  return function.native.load(std::memory_order_acquire);
}

void compile_soon(const Unit& unit) { submit({unit, Effort::thorough}); }

void cancel_compiling(const Module& module) { backlog().remove(module); }

Next enter(Context& context, const void* address) {
  Machine& machine = *context.machine;
  context.stack.reserve(0);  // the red zone must be free
  const Leaving why = gates()->enter(context, address);
  publications.load(std::memory_order_acquire);
  switch (why) {
    case Leaving::call: return Next::call;
    case Leaving::resume: return Next::resume;
    case Leaving::wait: return Next::wait;
    case Leaving::preempt: return Next::preempt;
    case Leaving::side_exit: return leave_by_side_exit(context);
    case Leaving::act_at_site: return Next::act;
    case Leaving::act_for_builtin: break;
  }
  machine.builtin_arguments = machine.x;
  machine.builtin_was_tail_call = false;
  return Next::act;
}

}  // namespace clause::jit
