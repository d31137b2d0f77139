// vm/process/settings.cpp: a process's settings, to and from terms.
//
// Threads: the one that is running the process. Any scheduler may read or replace the defaults.
#include "vm/process/settings.h"

#include <algorithm>
#include <mutex>

#include "vm/context/process_hooks.h"
#include "vm/data/maps.h"
#include "vm/process/heap_sizes.h"
#include "vm/process/process.h"
#include "vm/scheduler/epochs.h"
#include "vm/scheduler/system.h"
#include "vm/term/shorthands.h"

namespace clause {
namespace {

constexpr size_t kMaxSavedCalls = 10000;

std::mutex defaults_mutex;  // for writers
constinit std::atomic<const Settings*> defaults{nullptr};

bool read_count(Term value, size_t& count) {
  if (!value.is_small() || value.as_small() < 0) return false;
  count = static_cast<size_t>(value.as_small());
  return true;
}

bool read_heap_size(Term value, size_t least, size_t& words) {
  size_t wanted = 0;
  if (!read_count(value, wanted)) return false;
  HeapSizes sizes;
  while (sizes.current() < std::max({wanted, least, size_t{Settings::kDefaultMinHeapSize}})) sizes.advance();
  words = std::min<size_t>(sizes.current(), size_t{1} << 58);  // It must stay a small integer.
  return true;
}

bool read_boolean(Term value, bool& flag) {
  if (value.is_boolean()) flag = value.is_true();
  return value.is_boolean();
}

bool read_heap_limit(Term value, HeapLimit& result) {
  HeapLimit limit = default_settings().heap_limit;  // for what the value leaves out
  if (value.is_map()) {
    const auto read_optional = [&](Term key, bool& flag) {
      const Term found = map_get(value, key);
      return found.is_none() || read_boolean(found, flag);
    };
    if (!read_optional("kill"_atom, limit.kill) || !read_optional("error_logger"_atom, limit.log) ||
        !read_optional("include_shared_binaries"_atom, limit.include_shared_binaries)) {
      return false;
    }
    value = map_get(value, "size"_atom);
  }
  if (!read_count(value, limit.words)) return false;
  if (limit.words != 0 && limit.words < Settings::kDefaultMinHeapSize) return false;
  result = limit;
  return true;
}

}  // namespace

Term priority_name(Priority priority) {
  const Term names[kPriorities] = {"max"_atom, "high"_atom, "normal"_atom, "low"_atom};
  return names[static_cast<size_t>(priority)];
}

std::optional<Priority> priority_named(Term name) {
  for (const Priority priority : {Priority::max, Priority::high, Priority::normal, Priority::low}) {
    if (name.same_word(priority_name(priority))) return priority;
  }
  return std::nullopt;
}

Term Settings::get(Heap& heap, Term flag) const {
  if (flag.same_word("min_heap_size"_atom)) return natural(min_heap_size);
  if (flag.same_word("min_bin_vheap_size"_atom)) return natural(min_binary_heap_size);
  if (flag.same_word("fullsweep_after"_atom)) return natural(fullsweep_after);
  if (flag.same_word("error_handler"_atom)) return error_handler.is_none() ? flag : error_handler;
  if (flag.same_word("save_calls"_atom)) return natural(saved_calls);
  if (flag.same_word("scheduler"_atom)) return natural(scheduler);
  if (flag.same_word("message_queue_data"_atom)) return messages_off_heap ? "off_heap"_atom : "on_heap"_atom;
  if (flag.same_word("async_dist"_atom)) return Term::boolean(asynchronous_distribution);
  if (!flag.same_word("max_heap_size"_atom)) return Term::none();
  return make_map(heap, "size"_atom, natural(heap_limit.words), "kill"_atom, Term::boolean(heap_limit.kill),
                  "error_logger"_atom, Term::boolean(heap_limit.log), "include_shared_binaries"_atom,
                  Term::boolean(heap_limit.include_shared_binaries));
}

bool Settings::set(Term flag, Term value) {
  if (flag.same_word("min_heap_size"_atom)) return read_heap_size(value, kDefaultMinHeapSize, min_heap_size);
  if (flag.same_word("min_bin_vheap_size"_atom)) {
    return read_heap_size(value, Settings().min_binary_heap_size, min_binary_heap_size);
  }
  if (flag.same_word("fullsweep_after"_atom)) return read_count(value, fullsweep_after);
  if (flag.same_word("max_heap_size"_atom)) return read_heap_limit(value, heap_limit);
  if (flag.same_word("async_dist"_atom)) return read_boolean(value, asynchronous_distribution);
  if (flag.same_word("error_handler"_atom) && value.is_atom()) {
    error_handler = value;
    return true;
  }
  if (size_t count = 0; flag.same_word("save_calls"_atom) && read_count(value, count) && count <= kMaxSavedCalls) {
    saved_calls = static_cast<uint16_t>(count);
    return true;
  }
  if (size_t number = 0; flag.same_word("scheduler"_atom) && read_count(value, number) && number <= scheduler_count()) {
    scheduler = static_cast<uint16_t>(number);
    return true;
  }
  const bool off_heap = value.same_word("off_heap"_atom);
  if (!flag.same_word("message_queue_data"_atom) || !(off_heap || value.same_word("on_heap"_atom))) return false;
  messages_off_heap = off_heap;
  return true;
}

const Settings* changed_defaults() { return defaults.load(std::memory_order_acquire); }

Settings default_settings() {
  const Settings* changed = changed_defaults();
  return changed != nullptr ? *changed : Settings();
}

Term change_default(Heap& heap, Term flag, Term value) {
  const std::lock_guard lock(defaults_mutex);
  const Settings* old = changed_defaults();
  Settings settings = default_settings();
  const Term old_value = settings.get(heap, flag);
  if (!settings.set(flag, value)) return Term::none();
  defaults.store(new Settings(settings), std::memory_order_release);
  retire([old] { delete old; });
  return old_value;
}

Term error_handler_of(Context& context) {
  return Process::of(context).settings().get(context.heap, "error_handler"_atom);
}

Term group_leader_of(Context& context) {
  return LockedInbox(Process::of(context).inbox)->group_leader.copy_to(context.heap);
}

uint64_t reductions_of(Context& context) {
  return static_cast<uint64_t>(Process::of(context).reductions_granted - context.reductions);
}

}  // namespace clause
