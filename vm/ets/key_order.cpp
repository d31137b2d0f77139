// vm/ets/key_order.cpp: where keys, and patterns of keys, fall in the order of an ordered_set.
//
// Threads: any that may read the terms.
#include "vm/ets/key_order.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "vm/data/compare.h"
#include "vm/data/integers.h"
#include "vm/data/work_stack.h"
#include "vm/memory/long_walk.h"

namespace clause::ets {
namespace {

bool is_open(Term pattern) {
  return pattern.is_atom() ? pattern.same_word("_"_atom) || variable_number(pattern) : pattern.is_map();
}

// Spells the start of a term in eight bytes that sort as terms do. Each part begins with one of these marks.
enum Mark : uint8_t {
  kHugeNegative = 0x01,
  kNegative = 0x0f,  // less the count of bytes that follow
  kPositive = 0x10,  // plus the count of bytes that follow
  kHugePositive = 0x1f,
  kAtom = 0x20,
  kIdentity = 0x30,  // references, funs, ports and pids
  kTuple = 0x40,     // plus the arity
  kLongTuple = 0x5f,
  kMapOrRecord = 0x60,
  kNil = 0x68,
  kCons = 0x70,
  kBits = 0x80,
  kAboveAll = 0xff,
};

class Abbreviation {
public:
  Abbreviation(Term term, bool is_pattern) {
    // Only the parts that can still show are kept, and each part takes a byte.
    Term pending[kBytes * kBytes + 1];
    size_t depth = 0;
    pending[depth++] = term;
    while (depth > 0 && length_ < kBytes) {
      const Term part = pending[--depth];
      if (is_pattern && is_open(part)) return;
      if (part.is_cons()) {
        put(kCons);
        pending[depth++] = part.tail();
        pending[depth++] = part.head();
      } else if (part.is_tuple() && Tuple(part).arity() < kLongTuple - kTuple) {
        const Tuple tuple(part);
        put(kTuple + tuple.arity());
        for (size_t index = std::min(tuple.arity(), kBytes); index > 0; --index) pending[depth++] = tuple[index - 1];
      } else if (!put_leaf(part)) {
        return;
      }
    }
    complete_ = length_ < kBytes;
  }

  uint64_t low() const { return code_; }
  uint64_t high() const { return complete_ || length_ >= kBytes ? code_ : code_ | ~uint64_t{0} >> (8 * length_); }
  bool complete() const { return complete_; }

private:
  static constexpr size_t kBytes = 8;

  void put(uint64_t byte) {
    if (length_ < kBytes) code_ |= (byte & 0xff) << (56 - 8 * length_++);
  }

  // These return false if the bytes leave something out, since nothing may follow them then.
  bool stop_with(Mark mark) {
    put(mark);
    return false;
  }

  bool put_leaf(Term term) {
    if (term.is_small()) return put_integer(term.as_small());
    if (term.is_atom()) return put_atom(atom_text(term));
    if (term.is_float()) return put_float(term.as_float());
    if (term.is_big()) return stop_with(is_negative(term) ? kHugeNegative : kHugePositive);
    if (term.is_bitstring()) return put_bits(BitView::of(term));
    if (term.is_tuple()) return stop_with(kLongTuple);
    if (!term.is_nil()) return stop_with(term.is_map() || term.is_record() ? kMapOrRecord : kIdentity);
    put(kNil);
    return true;
  }

  bool put_integer(int64_t value) {
    const auto bits = static_cast<uint64_t>(value);
    const int bytes = (static_cast<int>(std::bit_width(value < 0 ? ~bits : bits)) + 7) / 8;
    put(value < 0 ? kNegative - bytes : kPositive + bytes);
    for (int index = bytes - 1; index >= 0; --index) put(bits >> (8 * index));
    return true;
  }

  bool put_float(double value) {
    constexpr double kLimit = -static_cast<double>(Term::kMinSmall);
    if (value < -kLimit || value >= kLimit) return stop_with(value < 0 ? kHugeNegative : kHugePositive);
    const double whole = std::floor(value);
    put_integer(static_cast<int64_t>(whole));
    return whole == value || stop_with(kAboveAll);
  }

  bool put_atom(std::string_view text) {
    put(kAtom);
    for (const char letter : text.substr(0, kBytes)) {
      put(static_cast<uint8_t>(letter));
      if (letter == 0) return stop_with(kAboveAll);
    }
    put(0);
    return true;
  }

  bool put_bits(BitView bits) {
    put(kBits);
    for (size_t done = 0; done < bits.size && length_ < kBytes; done += 8) {
      const uint8_t* bytes = bits.data + (bits.start + done) / 8;
      const unsigned byte = static_cast<unsigned>(bytes[0] << 8 | bytes[1]) >> (8 - bits.start % 8);
      put(byte & 0xff00 >> std::min<size_t>(bits.size - done, 8));
    }
    return false;
  }

  uint64_t code_ = 0;
  size_t length_ = 0;
  bool complete_ = false;
};

// Walks two terms in step, up to the first parts that differ or that `is_decisive`, and returns those parts.
template <class IsDecisive>
std::optional<std::pair<Term, Term>> first_difference(Term left, Term right, IsDecisive is_decisive) {
  struct Siblings {
    const Term* left;
    const Term* right;
    size_t count;
  };
  std::vector<Siblings> postponed;
  Siblings current{&left, &right, 1};
  while (current.count > 0 || !postponed.empty()) {
    if (current.count == 0) {
      current = postponed.back();
      postponed.pop_back();
    }
    const Term one = *current.left++;
    const Term other = *current.right++;
    --current.count;
    const bool cells = one.is_cons() && other.is_cons();
    if (cells || (one.is_tuple() && other.is_tuple_of(Tuple(one).arity()))) {
      if (current.count > 0) postponed.push_back(current);
      current = cells ? Siblings{one.cell(), other.cell(), 2}
                      : Siblings{one.words() + 1, other.words() + 1, Tuple(one).arity()};
    } else if (is_decisive(one, other) || !equal(one, other)) {
      return std::pair(one, other);
    }
  }
  return std::nullopt;
}

// The pattern that reaches further down (direction -1) or up (1).
Term furthest(Term left, Term right, int direction) {
  const auto parts = first_difference(left, right, [](Term one, Term other) { return is_open(one) || is_open(other); });
  if (!parts || is_open(parts->first)) return left;
  if (is_open(parts->second)) return right;
  return (compare(parts->first, parts->second) < 0) == (direction < 0) ? left : right;
}

}  // namespace

std::optional<uint32_t> variable_number(Term term) {
  if (!term.is_atom() || atom_entry(term).prefix >> 56 != '$') return std::nullopt;
  const std::string_view digits = atom_text(term).substr(1);
  if (digits.empty() || (digits[0] == '0' && digits.size() > 1)) return std::nullopt;
  uint32_t number = 0;
  for (const char digit : digits) {
    if (digit < '0' || digit > '9') return std::nullopt;
    number = std::min(number * 10 + (digit - '0'), kVariableLimit);
  }
  return number;
}

bool is_fully_bound(Term pattern) {
  WorkStack<Term> pending;
  const auto meet = [&](Term part) {
    if (part.is_cons() || part.is_tuple()) pending.push(part);
    return !is_open(part);
  };
  if (!meet(pattern)) return false;
  for (LongWalk walk({&pattern, 1}, LongWalk::Purpose::read); !pending.empty();) {
    const Term whole = pending.pop();
    const std::span<const Term> parts =
        whole.is_cons() ? std::span<const Term>(whole.cell(), 2) : Tuple(whole).elements();
    if (!std::ranges::all_of(parts, meet)) return false;
    walk.count(parts.size() + 1);
  }
  return true;
}

Key ordered_key(Term term) {
  const Abbreviation abbreviation(term, false);
  return {term, abbreviation.low(), abbreviation.complete()};
}

CodeRange code_range(Term pattern) {
  const Abbreviation abbreviation(pattern, true);
  return {abbreviation.low(), abbreviation.high()};
}

int compare_with_range(Term key, Term pattern) {
  const auto parts = first_difference(key, pattern, [](Term /*key*/, Term part) { return is_open(part); });
  return !parts || is_open(parts->second) ? 0 : compare(parts->first, parts->second);
}

Term first_to_begin(Term left, Term right) { return furthest(left, right, -1); }
Term last_to_end(Term left, Term right) { return furthest(left, right, 1); }

}  // namespace clause::ets
