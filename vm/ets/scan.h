// vm/ets/scan.h: runs a match specification over a table, a batch of keys at a time, yielding as it goes.
//
// Between batches it holds no lock and remembers only the last key, so each object is seen atomically but the table as
// a whole is not.
// Threads: the scheduler that is running the caller.
#pragma once

#include "vm/ets/access.h"
#include "vm/ets/match_spec.h"

namespace clause::ets {

enum class ScanAction : uint8_t { select, count, remove, replace };

struct ScanState {
  ScanAction action = ScanAction::select;
  bool reverse = false;
  size_t limit = 0;              // results in a chunk; zero for all at once
  Term last_key = Term::none();  // none() at the start
  Term found = Term::nil();      // the latest first
  size_t count = 0;
};

inline Mode mode_for(ScanAction action) {
  return action == ScanAction::remove || action == ScanAction::replace ? Mode::write : Mode::read;
}

// `source` is the specification as it was written, or its CompiledSpec.
Result scan(Context& context, Access& access, const MatchSpec& spec, Term source, const ScanState& state);

// ets:select/1 and its kin.
Result continue_scan(Context& context, Term continuation);

}  // namespace clause::ets
