// vm/regex/library.h: PCRE2's header, for patterns and subjects of bytes.
#pragma once

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

namespace clause::regex {

template <class Value>
Value pattern_info(const pcre2_code* code, uint32_t what) {
  Value value{};
  pcre2_pattern_info(code, what, &value);
  return value;
}

}  // namespace clause::regex
