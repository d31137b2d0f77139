// vm/jit/ir/type.h: what the JIT knows about a term at one point of a function.
//
// Threads: any; types are plain values.
#pragma once

#include <algorithm>
#include <optional>

#include "bytecode/function_body.h"
#include "vm/term/term.h"

namespace clause::jit {

// Sets of these say what a term may be.
using Kinds = uint32_t;
inline constexpr Kinds kSmall = 1 << 0, kBig = 1 << 1, kFloat = 1 << 2;
inline constexpr Kinds kTrue = 1 << 3, kFalse = 1 << 4, kOtherAtom = 1 << 5;
inline constexpr Kinds kNil = 1 << 6, kCons = 1 << 7, kTuple = 1 << 8, kMap = 1 << 9, kFun = 1 << 10;
// kPartialBits is a bitstring that is no binary; kContext is a match context, of any length.
inline constexpr Kinds kBinary = 1 << 11, kPartialBits = 1 << 12, kContext = 1 << 13;
inline constexpr Kinds kPid = 1 << 14, kPort = 1 << 15, kReference = 1 << 16, kRecord = 1 << 17;
inline constexpr Kinds kAnything = (1 << 18) - 1;
inline constexpr Kinds kInteger = kSmall | kBig, kNumber = kInteger | kFloat;
inline constexpr Kinds kBoolean = kTrue | kFalse, kAtom = kBoolean | kOtherAtom;
inline constexpr Kinds kBitstring = kBinary | kPartialBits | kContext;
// Floats, pids and ports are in neither of these two, since they come in both forms.
inline constexpr Kinds kImmediate = kSmall | kAtom | kNil;
inline constexpr Kinds kObject = kBig | kTuple | kMap | kFun | kBitstring | kReference | kRecord;

inline bool within(Kinds kinds, Kinds allowed) { return (kinds & ~allowed) == 0; }

// The kinds that may pass the test. For `binary`, a match context still has to be measured.
Kinds kinds_of(bytecode::TypeTest test);

struct Type {
  static constexpr int64_t kNoMinimum = INT64_MIN, kNoMaximum = INT64_MAX;
  static constexpr uint32_t kMostZeroBits = 3;  // enough to tell a position that lies between bytes

  static Type of(Kinds kinds);
  static Type of(Term constant);
  static Type of(const bytecode::TypeHint& hint);
  static Type integer(__int128 minimum, __int128 maximum);
  static Type shaped(Kinds kind, size_t arity, Term tag = Term::none());  // a tuple, a fun or a flat map

  bool is(Kinds allowed) const { return within(kinds, allowed); }
  bool may_be(Kinds wanted) const { return (kinds & wanted) != 0; }
  bool is_whole_bytes() const { return zero_bits == kMostZeroBits; }
  bool is_one_small() const { return is(kSmall) && minimum == maximum; }
  // Whether the term is of these kinds, if that is certain either way.
  std::optional<bool> decide(Kinds wanted) const;

  Type either(const Type& other) const;  // the union, where paths meet
  Type both(const Type& other) const;    // the intersection, after a test
  // If the term is an integer, it is in this range too.
  Type limited(__int128 low, __int128 high) const;
  Type with_zero_bits(uint32_t count) const;

  Kinds kinds = kAnything;
  int32_t arity : 28 = -1;       // of what is certainly a tuple or a fun; the size of what is certainly a flat map
  uint32_t zero_bits : 4 = 0;    // at the low end, if the term is an integer; at most kMostZeroBits
  int64_t minimum = kNoMinimum;  // if the term is an integer
  int64_t maximum = kNoMaximum;
  Term tag = Term::none();  // the atom that a tuple starts with, or the address of a fun's target
};

// Lets the range and the kinds of integer each narrow the other.
[[gnu::always_inline]] inline Type normalised(Type type) {
  if (type.minimum > type.maximum) type.kinds &= ~kInteger;
  if (type.minimum >= Term::kMinSmall && type.maximum <= Term::kMaxSmall) type.kinds &= ~kBig;
  if (!type.may_be(kBig)) {
    type.minimum = std::max(type.minimum, Term::kMinSmall);
    type.maximum = std::min(type.maximum, Term::kMaxSmall);
  }
  return type;
}

inline Type Type::of(Kinds kinds) { return normalised({kinds}); }

inline Type Type::both(const Type& other) const {
  return normalised({.kinds = kinds & other.kinds,
                     .arity = std::max<int32_t>(arity, other.arity),
                     .zero_bits = std::max<uint32_t>(zero_bits, other.zero_bits),
                     .minimum = std::max(minimum, other.minimum),
                     .maximum = std::min(maximum, other.maximum),
                     .tag = tag.is_none() ? other.tag : tag});
}

}  // namespace clause::jit
