// vm/memory/long_walk.h: stops a walk that would take hours because its term shares parts with itself.
//
// A hundred tuples, each holding the one before twice, stand for 2^100 words to whatever visits a part once for each
// path to it. Such a walk counts its words here. Once they are more than all the memory in use, it must be going over
// the same ground; the term is then measured, and refused if it is too large (vm/support/refusal.h).
// Threads: each is a local variable.
#pragma once

#include <span>

#include "vm/memory/object_words.h"

namespace clause {

class LongWalk {
public:
  // A walk that reads may cover kMostWords; one that copies, what fits in memory.
  enum class Purpose : uint8_t { read, copy };
  static constexpr size_t kMostWords = size_t{1} << 32;
  static constexpr size_t kFirstCheck = size_t{1} << 22;

  // The roots must stay where they are during the walk.
  LongWalk(std::span<const Term> roots, Purpose purpose) : roots_(roots), purpose_(purpose) {}

  void count(size_t words) {
    words_ += words;
    if (words_ > next_check_) [[unlikely]] {
      next_check_ = check(roots_, purpose_, words_);
    }
  }
  size_t words() const { return words_; }

  // For a walk that cannot count as it goes.
  static void refuse_if_too_large(std::span<const Term> roots, Purpose purpose);

private:
  static size_t check(std::span<const Term> roots, Purpose purpose, size_t words);

  std::span<const Term> roots_;
  Purpose purpose_;
  size_t words_ = 0;
  size_t next_check_ = kFirstCheck;
};

}  // namespace clause
