// vm/trace/single_scheduling.cpp: system_flag(multi_scheduling, block), with which eprof sets its patterns.
//
// All work moves to the first scheduler. Another may be finishing a slice, or standing in for it, so slices also take
// turns: one runs at a time, in the order of asking.
// Threads: the lock of sessions.h guards the blockers, and is not held while waiting for a turn.
#include <algorithm>

#include "vm/context/process_hooks.h"
#include "vm/observe/dirty_work.h"
#include "vm/scheduler/scheduler.h"
#include "vm/trace/sessions.h"

namespace clause::trace {
namespace {

constinit std::atomic<uint32_t> next_ticket{0};
constinit std::atomic<uint32_t> current_ticket{0};

struct Block {
  Term pid;
  bool is_normal;  // block_normal, which leaves the threads for dirty NIFs alone
};

// One for each call that has not been undone.
std::vector<Block>& blocks() {
  static auto* const all = new std::vector<Block>;
  return *all;
}

void publish_blocks() {
  slices_take_turns = !blocks().empty();
  Scheduler::confine_to_first(!blocks().empty());
  DirtyWork::is_blocked = !std::ranges::all_of(blocks(), &Block::is_normal);
  publish_interests();
}

struct Blocker final : Attachment {
  void process_exited(Context& context, Term /*reason*/) override {
    const std::lock_guard lock(mutex);
    std::erase_if(blocks(), [&](const Block& block) { return block.pid.same_word(context.id); });
    publish_blocks();
  }
};

Term state_name() {
  if (blocks().empty()) return "enabled"_atom;
  return DirtyWork::is_blocked ? "blocked"_atom : "blocked_normal"_atom;
}

Result swap_blocking(Context& context, Boolean wanted, Boolean is_normal) {
  static const char key = 0;
  attachment(context, &key) = std::make_unique<Blocker>();
  const std::lock_guard lock(mutex);
  const auto own = std::ranges::find_if(blocks(), [&](const Block& block) {
    return block.pid.same_word(context.id) && block.is_normal == is_normal.value;
  });
  if (wanted.value) {
    blocks().push_back({context.id, is_normal.value});
  } else if (own != blocks().end()) {
    blocks().erase(own);
  }
  publish_blocks();
  return finish_change(context, state_name());
}

Result blocking_state(Context& /*context*/) {
  const std::lock_guard lock(mutex);
  return state_name();
}

Result blockers(Context& context, Boolean is_normal) {
  const std::lock_guard lock(mutex);
  Term pids = Term::nil();
  for (const Block& block : blocks()) {
    if (block.is_normal == is_normal.value) pids = context.heap.cons(block.pid, pids);
  }
  return pids;
}

constexpr Builtin kBuiltins[] = {
    builtin<swap_blocking>("clause_trace", "swap_blocking"),
    builtin<blocking_state>("clause_trace", "blocking_state"),
    builtin<blockers>("clause_trace", "blockers"),
};
const BuiltinTable table(kBuiltins);

}  // namespace

Turn::Turn() : is_taken_(slices_take_turns) {
  if (!is_taken_) return;
  const uint32_t own = next_ticket++;
  for (uint32_t current = current_ticket; current != own; current = current_ticket) current_ticket.wait(current);
}

Turn::~Turn() {
  if (!is_taken_) return;
  ++current_ticket;
  current_ticket.notify_all();
}

}  // namespace clause::trace
