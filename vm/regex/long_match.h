// vm/regex/long_match.h: a match that has held its scheduler too long, made again on the blocking pool.
//
// As many run at once as there are schedulers, and the rest take turns with them, so the schedulers keep at least half
// of the processors' time. The caller's exit stops the match.
// Threads: the functions are for the process's own builtins.
#pragma once

#include <optional>

#include "vm/context/context.h"
#include "vm/regex/pattern.h"

namespace clause::regex {

// The process must then await the reply. The subject is a binary.
void start_long_match(Context& context, Pattern& pattern, Term subject, MatchRequest request);

// Takes the reply, and keeps the match's offsets in the vector. Empty if no thread could be started.
std::optional<Match> finish_long_match(Context& context, std::vector<size_t>& offsets);

}  // namespace clause::regex
