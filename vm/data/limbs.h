// vm/data/limbs.h: any integer as a sign and an array of limbs, for the files that compute on them.
//
// Threads: any, each with its own heap.
#pragma once

#include <span>

#include "vm/data/integers.h"

namespace clause {

inline constexpr size_t kLimbBits = 64;

// Reads a small or a big. Zero has no limbs; otherwise the last is not zero. Valid until the next collection.
class Limbs {
public:
  explicit Limbs(Term integer) {
    if (integer.is_small()) {
      negative = integer.as_small() < 0;
      only_limb_ = static_cast<uint64_t>(negative ? -integer.as_small() : integer.as_small());
      data = &only_limb_;
      size = only_limb_ == 0 ? 0 : 1;
    } else {
      auto& big = integer.as<Big>();
      negative = big.negative();
      data = big.limbs();
      size = big.size();
    }
  }
  Limbs(const Limbs&) = delete;
  Limbs& operator=(const Limbs&) = delete;

  std::span<const uint64_t> span() const { return {data, size}; }
  size_t bit_length() const { return size == 0 ? 0 : size * kLimbBits - std::countl_zero(data[size - 1]); }

  const uint64_t* data;
  size_t size;
  bool negative;

private:
  uint64_t only_limb_ = 0;
};

inline int compare_magnitudes(std::span<const uint64_t> left, std::span<const uint64_t> right) {
  if (left.size() != right.size()) return left.size() < right.size() ? -1 : 1;
  for (size_t index = left.size(); index-- > 0;) {
    if (left[index] != right[index]) return left[index] < right[index] ? -1 : 1;
  }
  return 0;
}

inline int compare_signed(const Limbs& left, bool right_negative, std::span<const uint64_t> right) {
  if (left.negative != right_negative) return left.negative ? -1 : 1;
  const int order = compare_magnitudes(left.span(), right);
  return left.negative ? -order : order;
}

inline int compare_integers(Term left, Term right) {
  const Limbs other(right);
  return compare_signed(Limbs(left), other.negative, other.span());
}

// Turns a magnitude into the two's complement of its negation, or back, one limb at a time from the lowest.
class Complement {
public:
  explicit Complement(bool negative) : mask_(negative ? ~uint64_t{0} : 0), carry_(negative ? 1 : 0) {}

  uint64_t next(uint64_t limb) {
    const uint64_t result = (limb ^ mask_) + carry_;
    if (limb != 0) carry_ = 0;
    return result;
  }

private:
  uint64_t mask_;
  uint64_t carry_;
};

// Room for a result at the top of the heap. Nothing else may be allocated before finish().
class IntegerBuilder {
public:
  IntegerBuilder(Heap& heap, size_t capacity) : heap_(heap), words_(heap.allocate(capacity + 1)) {}

  uint64_t* limbs() const { return reinterpret_cast<uint64_t*>(words_ + 1); }

  // The integer in the first `size` limbs, or none() if it is past the limit. Gives back the room that is left over.
  [[gnu::always_inline]] Term finish(size_t size, bool negative) {
    while (size > 0 && limbs()[size - 1] == 0) --size;
    if (size > kMaxBigLimbs) return abandon(Term::none());
    if (size == 0) return abandon(Term::small(0));
    if (size == 1 && limbs()[0] <= uint64_t{Term::kMaxSmall} + (negative ? 1 : 0)) {
      const auto magnitude = static_cast<int64_t>(limbs()[0]);
      return abandon(Term::small(negative ? -magnitude : magnitude));
    }
    words_[0] = Term::header(Kind::big, size, negative ? 1 : 0);
    heap_.retract(words_ + 1 + size);
    return Term::object(words_);
  }

private:
  Term abandon(Term result) {
    heap_.retract(words_);
    return result;
  }

  Heap& heap_;
  Term* words_;
};

}  // namespace clause
