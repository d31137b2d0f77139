// vm/regex/options.h: the option lists of re:compile/2 and re:run/3.
//
// Threads: any that may read the list.
#pragma once

#include <optional>

#include "vm/regex/pattern.h"
#include "vm/term/term.h"

namespace clause::regex {

enum class Groups : uint8_t { all, all_but_first, all_names, first, none, listed };
enum class CaptureType : uint8_t { index, list, binary };

struct Options {
  CompileOptions compile;
  bool shapes_pattern = false;  // some option has no meaning once the pattern is compiled
  bool shapes_run = false;      // some option has no meaning to re:compile
  bool exported = false;

  uint32_t match_flags = 0;
  MatchLimits limits;
  size_t offset = 0;
  bool global = false;
  bool report_errors = false;
  Groups groups = Groups::all;
  CaptureType type = CaptureType::index;
  Term group_list = Term::nil();  // not yet checked

  bool unicode() const { return (compile.flags & PCRE2_UTF) != 0; }
};

std::optional<Options> parse_options(Term list);

}  // namespace clause::regex
