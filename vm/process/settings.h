// vm/process/settings.h: what process_flag/2 and the options of spawn_opt can set.
//
// Threads: the one that is running the process.
#pragma once

#include <optional>

#include "vm/context/context.h"

namespace clause {

std::optional<Priority> priority_named(Term name);
Term priority_name(Priority priority);

struct HeapLimit {
  size_t words = 0;  // zero: no limit
  bool kill = true;
  bool log = true;
  bool include_shared_binaries = false;
};

// Sizes are in words. The defaults are those that OTP reports.
struct Settings {
  static constexpr size_t kDefaultMinHeapSize = 233;

  size_t min_heap_size = kDefaultMinHeapSize;
  size_t min_binary_heap_size = 46422;
  size_t fullsweep_after = UINT16_MAX;
  HeapLimit heap_limit;
  Term error_handler = Term::none();  // none(): the module of that name
  uint16_t saved_calls = 0;
  uint16_t scheduler = 0;  // that the process is bound to, counted from one
  bool messages_off_heap = false;
  bool asynchronous_distribution = false;

  // The value of a flag, or none() if there is no such flag.
  Term get(Heap& heap, Term flag) const;
  // Gives false, and changes nothing, for a bad flag or value.
  bool set(Term flag, Term value);
};

// What a new process starts with, if system_flag/2 has changed that; else null. Valid until the next safe point.
const Settings* changed_defaults();
Settings default_settings();
// Gives the old value, or none() for a bad flag or value.
Term change_default(Heap& heap, Term flag, Term value);

Term group_leader_of(Context& context);
// Including those of the current time slice.
uint64_t reductions_of(Context& context);

}  // namespace clause
