// vm/memory/long_walk.cpp: measures a term as if nothing in it were shared, without visiting large parts twice.
//
// Threads: see the header.
#include "vm/memory/long_walk.h"

#include <algorithm>
#include <unordered_map>
#include <vector>

#include "vm/memory/memory_limit.h"

namespace clause {
namespace {

// A part that took fewer steps to measure is measured again, which keeps the table small beside the term.
constexpr size_t kStepsWorthRemembering = 256;

class Measurement {
public:
  bool exceeds(std::span<const Term> roots, size_t most_words) {
    visits_.push_back({Term::nil(), roots, 0, 0});
    while (!visits_.empty() && words_ <= most_words) visits_.back().parts.empty() ? leave() : take_part();
    return words_ > most_words;
  }

private:
  struct Visit {
    Term term;
    std::span<const Term> parts;  // that are left
    size_t earlier_words;
    size_t earlier_steps;
  };

  void take_part() {
    std::span<const Term>& parts = visits_.back().parts;
    const Term part = parts.front();
    parts = parts.subspan(1);
    ++steps_;
    if (part.is_immediate()) return;
    if (const auto known = sizes_.find(part.bits()); known != sizes_.end()) {
      words_ += known->second;
      return;
    }
    // The last part carries on the visit of its whole, so that a long list needs no deep stack.
    if (parts.empty()) {
      parts = parts_of(part);
    } else {
      visits_.push_back({part, parts_of(part), words_, steps_});
    }
    words_ += part.is_cons() ? 2 : 1 + part.words()->header_size();
  }

  void leave() {
    const Visit& visit = visits_.back();
    if (steps_ - visit.earlier_steps >= kStepsWorthRemembering) {
      sizes_[visit.term.bits()] = words_ - visit.earlier_words;
      steps_ = visit.earlier_steps;
    }
    visits_.pop_back();
  }

  std::vector<Visit> visits_;
  std::unordered_map<uint64_t, size_t> sizes_;
  size_t words_ = 0;
  size_t steps_ = 0;
};

}  // namespace

void LongWalk::refuse_if_too_large(std::span<const Term> roots, Purpose purpose) {
  const size_t most_words = purpose == Purpose::copy ? memory_limit() / sizeof(Term) : kMostWords;
  if (!RefusalScope::allows_refusals() || !Measurement().exceeds(roots, most_words)) return;
  throw Refusal(std::string(purpose == Purpose::copy ? "it was copying" : "it was reading") +
                " a term whose shared parts add up to more than " + in_megabytes(most_words * sizeof(Term)));
}

size_t LongWalk::check(std::span<const Term> roots, Purpose purpose, size_t words) {
  const size_t resident_words = memory_use().resident / sizeof(Term);
  if (words < resident_words) return resident_words;
  refuse_if_too_large(roots, purpose);
  return SIZE_MAX;
}

}  // namespace clause
