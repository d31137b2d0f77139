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
  // For the pattern's latest match, which set no group from `count` on.
  Term build(Heap& heap, uint32_t count) const;

private:
  uint32_t group_named(std::string_view name, uint32_t count) const;
  uint32_t group_for(Term name_or_number, uint32_t count) const;
  bool is_set(uint32_t group, uint32_t count) const;
  Term capture(Heap& heap, uint32_t group, uint32_t count) const;

  const Pattern& pattern_;
  const Options& options_;
  const Binary& subject_;
};

}  // namespace clause::regex
