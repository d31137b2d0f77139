// vm/term/term.h: an Erlang value in one word. Tag arithmetic lives here, and the JIT reads the same constants.
//
// The low three bits say what the word is:
//   000  a small integer (61 bits). Zero, so that smalls add without untagging. An aligned C++ pointer looks like
//        one too, so an object may hold such pointers among its terms.
//   001  a pointer to a list cell: head, tail
//   010  a pointer to an object, which starts with a header (objects.h)
//   011  a header; never a value
//   100  a float of ordinary magnitude
//   101  an atom's index
//   110  [], a pid, a port or an internal mark, told apart by the low byte
//   111  the head of a list cell that the collector has moved
#pragma once

#include <bit>
#include <cassert>
#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace clause {

// What an object is. The order matters: related kinds are adjacent, so that a type test is a range test.
enum class Kind : uint8_t {
  tuple,
  fun,
  flat_map,
  hash_map,
  map_node,
  record,
  external_pid,
  external_port,
  external_reference,
  reference,
  resource,
  handle,
  slice,
  match_context,
  // The words of the remaining kinds are not terms.
  heap_bits,
  big,
  floating,
};

class Term {
public:
  static constexpr int kTagBits = 3;
  static constexpr uint64_t kTagMask = 7;
  static constexpr uint64_t kSmallTag = 0, kConsTag = 1, kObjectTag = 2, kHeaderTag = 3, kFloatTag = 4, kAtomTag = 5;
  static constexpr uint64_t kNilByte = 0x06, kPidByte = 0x0e, kPortByte = 0x16, kMarkByte = 0x1e, kMovedByte = 0x07;
  static constexpr int64_t kMaxSmall = (int64_t{1} << 60) - 1, kMinSmall = -kMaxSmall - 1;

  // A header holds, from the low end: tag, kind (5 bits), a byte for the kind's own use, and the size.
  static constexpr int kExtraShift = 8, kSizeShift = 16;

  // Adding this to a float's bits and rotating left brings three exponent bits into the tag. They match kFloatTag for
  // zero and for magnitudes from 2^-63 to 2^65 (and at both extremes); any other float is an object. Each float thus
  // has exactly one form.
  static constexpr uint64_t kFloatBias = (1 + 2 * kFloatTag) << 58;
  static constexpr int kFloatRotation = 5;

  Term() = default;  // uninitialised, like an integer
  static constexpr Term from_bits(uint64_t bits) { return Term(bits); }
  constexpr uint64_t bits() const { return bits_; }
  constexpr uint64_t tag() const { return bits_ & kTagMask; }

  // There is no ==, because equality may have to walk the heap: see compare.h.
  constexpr bool same_word(Term other) const { return bits_ == other.bits_; }

  // The absence of a term, as from a failed lookup.
  static constexpr Term none() { return Term(kMarkByte); }
  constexpr bool is_none() const { return bits_ == kMarkByte; }

  static constexpr bool fits_small(int64_t value) { return value >= kMinSmall && value <= kMaxSmall; }
  static constexpr Term small(int64_t value) {
    assert(fits_small(value));
    return Term(static_cast<uint64_t>(value) << kTagBits);
  }
  constexpr bool is_small() const { return tag() == kSmallTag; }
  constexpr int64_t as_small() const { return static_cast<int64_t>(bits_) >> kTagBits; }

  static Term from_pointer(const void* aligned) { return Term(reinterpret_cast<uint64_t>(aligned)); }
  template <class T>
  T* as_pointer() const {
    return reinterpret_cast<T*>(bits_);
  }

  static constexpr Term atom(uint32_t index) { return Term(uint64_t{index} << kTagBits | kAtomTag); }
  constexpr bool is_atom() const { return tag() == kAtomTag; }
  constexpr uint32_t atom_index() const { return static_cast<uint32_t>(bits_ >> kTagBits); }
  static constexpr Term boolean(bool value) { return atom(value ? 1 : 0); }
  constexpr bool is_boolean() const { return (bits_ & ~(uint64_t{1} << kTagBits)) == kAtomTag; }
  constexpr bool is_true() const { return same_word(boolean(true)); }
  constexpr bool is_false() const { return same_word(boolean(false)); }

  // Pids and ports of this node carry a 56-bit number, by which they also compare.
  static constexpr Term pid(uint64_t number) { return Term(number << 8 | kPidByte); }
  static constexpr Term port(uint64_t number) { return Term(number << 8 | kPortByte); }
  constexpr bool is_local_pid() const { return (bits_ & 0xff) == kPidByte; }
  constexpr bool is_local_port() const { return (bits_ & 0xff) == kPortByte; }
  constexpr uint64_t identity_number() const { return bits_ >> 8; }

  static constexpr Term nil() { return Term(kNilByte); }
  constexpr bool is_nil() const { return bits_ == kNilByte; }
  static Term cons(const Term* cell) { return Term(reinterpret_cast<uint64_t>(cell) + kConsTag); }
  constexpr bool is_cons() const { return tag() == kConsTag; }
  constexpr bool is_list() const { return is_cons() || is_nil(); }
  Term* cell() const {
    assert(is_cons());
    return reinterpret_cast<Term*>(bits_ - kConsTag);
  }
  Term head() const { return cell()[0]; }
  Term tail() const { return cell()[1]; }

  // `size` counts the words after the header.
  static constexpr Term header(Kind kind, size_t size, uint8_t extra = 0) {
    return Term(uint64_t{size} << kSizeShift | uint64_t{extra} << kExtraShift |
                static_cast<uint64_t>(kind) << kTagBits | kHeaderTag);
  }
  constexpr bool is_header() const { return tag() == kHeaderTag; }
  constexpr Kind header_kind() const { return static_cast<Kind>((bits_ & 0xff) >> kTagBits); }
  constexpr uint8_t header_extra() const { return static_cast<uint8_t>(bits_ >> kExtraShift); }
  constexpr size_t header_size() const { return bits_ >> kSizeShift; }

  static Term object(const void* start) { return Term(reinterpret_cast<uint64_t>(start) + kObjectTag); }
  constexpr bool is_object() const { return tag() == kObjectTag; }
  constexpr bool is_immediate() const { return ((bits_ - 1) & 6) != 0; }
  Term* words() const {  // words()[0] is the header
    assert(is_object());
    return reinterpret_cast<Term*>(bits_ - kObjectTag);
  }
  template <class Layout>
  Layout& as() const {
    return *reinterpret_cast<Layout*>(words());
  }
  Kind kind() const { return words()->header_kind(); }
  bool is(Kind wanted) const { return is_object() && words()->low_byte() == header(wanted, 0).low_byte(); }
  bool is_between(Kind first, Kind last) const {
    const uint8_t lowest = header(first, 0).low_byte();
    return is_object() && static_cast<uint8_t>(words()->low_byte() - lowest) <= header(last, 0).low_byte() - lowest;
  }

  // Gives none() for a float that needs an object: Heap::floating() handles both.
  static constexpr Term immediate_float(double value) {
    const Term term(std::rotl(std::bit_cast<uint64_t>(value) + kFloatBias, kFloatRotation));
    return term.is_immediate_float() ? term : none();
  }
  constexpr bool is_immediate_float() const { return tag() == kFloatTag; }
  bool is_float() const { return is_immediate_float() || is(Kind::floating); }
  double as_float() const {
    assert(is_float());
    return std::bit_cast<double>(is_object() ? words()[1].bits_ : std::rotr(bits_, kFloatRotation) - kFloatBias);
  }

  bool is_big() const { return is(Kind::big); }
  bool is_integer() const { return is_small() || is_big(); }
  bool is_number() const { return is_small() || is_immediate_float() || is_between(Kind::big, Kind::floating); }
  bool is_tuple() const { return is(Kind::tuple); }
  bool is_fun() const { return is(Kind::fun); }
  bool is_map() const { return is_between(Kind::flat_map, Kind::hash_map); }
  bool is_record() const { return is(Kind::record); }
  bool is_bitstring() const { return is_between(Kind::slice, Kind::heap_bits); }
  bool is_pid() const { return is_local_pid() || is(Kind::external_pid); }
  bool is_port() const { return is_local_port() || is(Kind::external_port); }
  bool is_reference() const { return is_between(Kind::external_reference, Kind::resource); }
  bool is_local_reference() const { return is_between(Kind::reference, Kind::resource); }
  bool is_tuple_of(size_t arity) const { return is_object() && words()->same_word(header(Kind::tuple, arity)); }

private:
  explicit constexpr Term(uint64_t bits) : bits_(bits) {}
  // Of a header, its tag and kind: a test of both saves the shift that the kind alone would take.
  constexpr uint8_t low_byte() const { return static_cast<uint8_t>(bits_); }
  uint64_t bits_;
};
static_assert(sizeof(Term) == 8 && std::is_trivial_v<Term>);

}  // namespace clause
