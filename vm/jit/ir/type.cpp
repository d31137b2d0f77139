// vm/jit/ir/type.cpp: the types of constants and of the compiler's hints, and their unions and intersections.
#include "vm/jit/ir/type.h"

#include <algorithm>

#include "vm/term/objects.h"

namespace clause::jit {
namespace {

Kinds kind_of(Term term) {
  if (term.is_boolean()) return term.is_true() ? kTrue : kFalse;
  if (term.is_atom()) return kOtherAtom;
  if (term.is_nil()) return kNil;
  if (term.is_cons()) return kCons;
  if (term.is_float()) return kFloat;
  if (term.is_big()) return kBig;
  if (term.is_map()) return kMap;
  if (term.is_bitstring()) return is_binary(term) ? kBinary : kPartialBits;
  return kAnything;
}

}  // namespace

Kinds kinds_of(bytecode::TypeTest test) {
  using enum bytecode::TypeTest;
  switch (test) {
    case atom: return kAtom;
    case boolean: return kBoolean;
    case integer: return kInteger;
    case floating: return kFloat;
    case number: return kNumber;
    case list: return kNil | kCons;
    case nil: return kNil;
    case cons: return kCons;
    case tuple: return kTuple;
    case map: return kMap;
    case binary: return kBinary | kContext;
    case bitstring: return kBitstring;
    case function: return kFun;
    case pid: return kPid;
    case port: return kPort;
    case reference: return kReference;
    case native_record: break;
  }
  return kRecord;
}

Type Type::of(Term constant) {
  if (constant.is_small()) {
    const int64_t number = constant.as_small();
    const Type type{.kinds = kSmall, .minimum = number, .maximum = number};
    return type.with_zero_bits(static_cast<uint32_t>(std::countr_zero(static_cast<uint64_t>(number))));
  }
  if (constant.is_fun()) return shaped(kFun, constant.as<Fun>().arity(), Term::from_pointer(constant.as<Fun>().target));
  if (constant.is(Kind::flat_map)) return shaped(kMap, constant.as<FlatMap>().size());
  if (!constant.is_tuple()) return of(kind_of(constant));
  const Tuple tuple(constant);
  return shaped(kTuple, tuple.arity(), tuple.arity() > 0 && tuple[0].is_atom() ? tuple[0] : Term::none());
}

Type Type::of(const bytecode::TypeHint& hint) {
  using Hint = bytecode::TypeHint;
  const Kinds bitstring = hint.unit % 8 == 0 ? kBinary | kContext : kBitstring;
  const std::pair<uint16_t, Kinds> table[] = {
      {Hint::kAtom, kAtom}, {Hint::kBitstring, bitstring},  {Hint::kCons, kCons},   {Hint::kFloat, kFloat},
      {Hint::kFun, kFun},   {Hint::kInteger, kInteger},     {Hint::kMap, kMap},     {Hint::kNil, kNil},
      {Hint::kPid, kPid},   {Hint::kReference, kReference}, {Hint::kTuple, kTuple}, {Hint::kNativeRecord, kRecord},
      {Hint::kPort, kPort}};
  Kinds kinds = 0;
  for (const auto& [hinted, ours] : table) kinds |= (hint.kinds & hinted) != 0 ? ours : 0;
  return normalised({.kinds = kinds, .minimum = hint.minimum, .maximum = hint.maximum});
}

Type Type::integer(__int128 minimum, __int128 maximum) { return of(kInteger).limited(minimum, maximum); }

Type Type::shaped(Kinds kind, size_t arity, Term tag) {
  // No term has a larger arity, so it makes no difference how much larger.
  return {.kinds = kind, .arity = static_cast<int32_t>(std::min(arity, kMaxTupleArity + 1)), .tag = tag};
}

std::optional<bool> Type::decide(Kinds wanted) const {
  if (!may_be(wanted)) return false;
  if (is(wanted)) return true;
  return std::nullopt;
}

Type Type::either(const Type& other) const {
  Type result{kinds | other.kinds};
  if (kinds == other.kinds && arity == other.arity) result.arity = arity;
  if (tag.same_word(other.tag)) result.tag = tag;
  const Type& first = may_be(kInteger) ? *this : other;
  const Type& second = other.may_be(kInteger) ? other : *this;
  result.zero_bits = std::min<uint32_t>(first.zero_bits, second.zero_bits);
  result.minimum = std::min(first.minimum, second.minimum);
  result.maximum = std::max(first.maximum, second.maximum);
  return result;
}

Type Type::with_zero_bits(uint32_t count) const {
  Type result = *this;
  result.zero_bits = std::min(count, kMostZeroBits);
  return result;
}

Type Type::limited(__int128 low, __int128 high) const {
  // A bound past what 64 bits hold is weakened to one that they do.
  Type result = *this;
  result.minimum = static_cast<int64_t>(std::clamp<__int128>(low, minimum, kNoMaximum - 1));
  result.maximum = static_cast<int64_t>(std::clamp<__int128>(high, kNoMinimum + 1, maximum));
  return normalised(result);
}

}  // namespace clause::jit
