// vm/process/suspension.cpp: the suspender counts its suspensions of each process, and that process counts its
// suspenders.
//
// Threads: the one that is running the suspender.
#include "vm/process/suspension.h"

#include "vm/process/messages.h"
#include "vm/process/process.h"

namespace clause {
namespace {

// Also forgets the processes that have ended.
RareState::Suspension* find_suspension(Process& suspender, Term pid) {
  auto& suspending = suspender.rare_state().suspending;
  std::erase_if(suspending, [](const auto& suspension) { return suspension.count == 0 || !is_alive(suspension.pid); });
  for (auto& suspension : suspending) {
    if (suspension.pid.same_word(pid)) return &suspension;
  }
  return nullptr;
}

void release(Term pid) {
  run_on_process(pid, [](Context* context) {
    if (context != nullptr) Process::of(*context).suspensions.fetch_sub(1, std::memory_order_relaxed);
  });
}

}  // namespace

size_t suspension_count(Process& suspender, Term pid) {
  const auto* suspension = find_suspension(suspender, pid);
  return suspension == nullptr ? 0 : suspension->count;
}

void begin_suspension(Process& suspender, Term pid) {
  if (auto* suspension = find_suspension(suspender, pid)) {
    ++suspension->count;
    return;
  }
  const auto has_begun = std::make_shared<std::atomic<bool>>(false);
  suspender.rare->suspending.push_back({pid, 1, has_begun});
  run_on_process(pid, [has_begun](Context* context) {
    if (context != nullptr) Process::of(*context).suspensions.fetch_add(1, std::memory_order_relaxed);
    *has_begun = true;
  });
}

bool end_suspension(Process& suspender, Term pid) {
  auto* suspension = find_suspension(suspender, pid);
  if (suspension == nullptr) return false;
  if (--suspension->count == 0) release(pid);
  return true;
}

void end_all_suspensions(Process& suspender) {
  for (const auto& suspension : std::exchange(suspender.rare->suspending, {})) {
    if (suspension.count != 0) release(suspension.pid);
  }
}

}  // namespace clause
