// vm/regex/search.h: one call of re:run, from its first match to its result.
//
// A global search yields between matches. PCRE2 cannot pause within one, so a match that holds its scheduler for
// several milliseconds is abandoned, and made again elsewhere (long_match.h).
// Threads: the one that is running the process.
#pragma once

#include "vm/context/context.h"
#include "vm/regex/options.h"

namespace clause::regex {

struct RunArguments {
  Term subject;  // as a binary
  Term expression;
  Term options;
};

// The pattern and the options are those of the arguments.
Result search(Context& context, const RunArguments& arguments, Pattern& pattern, const Options& options);

}  // namespace clause::regex
