// vm/regex/search.h: one call of re:run, from its first match to its result.
//
// A global search yields between matches. PCRE2 cannot pause within one, so a match that holds its scheduler for
// several milliseconds is abandoned, and made again on the blocking pool, where the process's exit stops it.
// Threads: the one that is running the process.
#pragma once

#include "vm/exec/context.h"
#include "vm/regex/options.h"

namespace clause::regex {

// The subject is a binary, and the options are those of the list.
Result search(Context& context, Pattern& pattern, Term subject, const Options& options, Term option_list);

}  // namespace clause::regex
