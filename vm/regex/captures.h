// vm/regex/captures.h: turning a match into the list that the `capture` option asks for.
//
// Threads: the one that owns the heap and the pattern.
#pragma once

#include "vm/data/bitstrings.h"
#include "vm/regex/options.h"

namespace clause::regex {

class Captures {
public:
  Captures(const Pattern& pattern, const Options& options, const Binary& subject)
      : pattern_(pattern), options_(options), subject_(subject) {}

  bool is_valid() const;
  // If not, a match is reported as just `match`.
  bool wants_any() const;
  Term build(Heap& heap, const Match& match) const;

private:
  uint32_t group_named(std::string_view name, const Match& match) const;
  uint32_t group_for(Term name_or_number, const Match& match) const;
  Term capture(Heap& heap, uint32_t group, const Match& match) const;

  const Pattern& pattern_;
  const Options& options_;
  const Binary& subject_;
};

}  // namespace clause::regex
