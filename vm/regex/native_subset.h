// vm/regex/native_subset.h: which patterns may become native code.
//
// PCRE2's JIT is a second matcher, and on some syntax its answers are not those of the interpreter, which OTP runs.
// A pattern must not change its answer when it gets hot, so only syntax on which the two are seen to agree is compiled
// (tests/differential/patterns).
// Threads: any.
#pragma once

#include <string_view>

#include "vm/regex/library.h"

namespace clause::regex {

// `itemised` is the source compiled with PCRE2_AUTO_CALLOUT, which has PCRE2 mark where each item lies.
bool is_in_native_subset(std::string_view source, const pcre2_code* itemised);

}  // namespace clause::regex
