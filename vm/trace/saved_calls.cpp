// vm/trace/saved_calls.cpp: a process that saves its calls runs as a traced one, and keeps them in an attachment.
#include "vm/trace/saved_calls.h"

#include <deque>

#include "vm/data/lists.h"
#include "vm/process/process.h"
#include "vm/trace/patterns.h"

namespace clause::trace {
namespace {

constinit bool was_ever_used = false;

struct SavedCalls final : Attachment {
  explicit SavedCalls(Term pid) : watch(pid) {}

  Watch watch;
  std::deque<FunctionName> entries;  // the oldest first; an event has no module
};

std::unique_ptr<Attachment>& slot_of(Context& context) {
  static const char key = 0;
  return attachment(context, &key);
}

size_t capacity_of(Context& context) { return Process::of(context).settings().saved_calls; }

std::deque<FunctionName>& entries_of(Context& context) { return static_cast<SavedCalls&>(*slot_of(context)).entries; }

void save(Context& context, FunctionName entry) {
  if (!saves_calls(context) || Process::of(context).is_sensitive) return;
  std::deque<FunctionName>& entries = entries_of(context);
  if (entries.size() == capacity_of(context)) entries.pop_front();
  entries.push_back(entry);
}

}  // namespace

bool saves_calls(Context& context) { return capacity_of(context) != 0; }

bool has_ever_saved_calls() { return was_ever_used; }

void save_call(Context& context, FunctionName callee) {
  const bool is_apply = callee.module.same_word("erlang"_atom) && callee.name.same_word("apply"_atom);
  if (!is_internal(callee.module) && !is_apply) save(context, callee);
}

void save_event(Context& context, Term event) { save(context, {.name = event}); }

void restart_saving_calls(Context& context) {
  slot_of(context) = saves_calls(context) ? std::make_unique<SavedCalls>(context.id) : nullptr;
  if (!saves_calls(context)) return;
  const std::lock_guard lock(mutex);
  has_patterns = was_ever_used = true;
}

Term last_calls_of(Heap& heap, Context& context) {
  if (!saves_calls(context)) return Term::boolean(false);
  ListBuilder calls(heap);
  for (const FunctionName& entry : entries_of(context)) {
    calls.push(entry.module.is_nil() ? entry.name : entry.term(heap));
  }
  return calls.finish();
}

}  // namespace clause::trace
