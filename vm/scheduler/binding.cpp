// vm/scheduler/binding.cpp: binds the threads that have started, and each of the others as it does.
//
// Threads: any, under one mutex.
#include "vm/scheduler/binding.h"

#include <map>
#include <mutex>

#include "ports/affinity.h"

namespace clause {
namespace {

struct State {
  std::mutex mutex;
  Bindings bindings;
  std::map<size_t, int64_t> thread_ids;  // by the scheduler's index
};

// Never destroyed: a scheduler may be starting as the program exits.
State& state() {
  static auto* const instance = new State;
  return *instance;
}

// Needs the mutex.
void apply_binding(size_t index, int64_t thread_id) {
  if (index >= state().bindings.size()) return;
  std::optional<uint32_t>& processor = state().bindings[index];
  if (!ports::bind_thread(thread_id, processor)) processor.reset();
}

}  // namespace

void bind_schedulers(Bindings wanted) {
  const std::lock_guard lock(state().mutex);
  if (wanted.size() < state().bindings.size()) wanted.resize(state().bindings.size());
  state().bindings = std::move(wanted);
  for (const auto& [index, thread_id] : state().thread_ids) apply_binding(index, thread_id);
}

Bindings scheduler_bindings() {
  const std::lock_guard lock(state().mutex);
  return state().bindings;
}

void note_scheduler_thread(size_t index) {
  const std::lock_guard lock(state().mutex);
  apply_binding(index, state().thread_ids[index] = ports::this_thread_id());
}

}  // namespace clause
