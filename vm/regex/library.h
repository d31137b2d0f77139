// vm/regex/library.h: PCRE2's header, for patterns and subjects of bytes.
#pragma once

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>
