// vm/ets/sort_key.cpp: spells terms in bytes. Each part takes a byte at least, which bounds the recursion.
//
// Threads: any that may read the terms.
#include "vm/ets/sort_key.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "vm/ets/key_order.h"

namespace clause::ets {
namespace {

// Each part begins with one of these.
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

// Of a little-endian word.
size_t bytes_before_zero(uint64_t word) {
  return static_cast<size_t>(std::countr_zero((word - 0x0101010101010101) & ~word & 0x8080808080808080)) / 8;
}

}  // namespace

// What gives a bool gives false if the bytes leave something out, since nothing may follow them then.
class SortKey::Writer {
public:
  Writer(SortKey& key, bool is_pattern) : key_(key), is_pattern_(is_pattern) {}

  [[gnu::always_inline]] void write(Term term) { key_.is_complete_ = put_part(term) && has_room() && !has_bits_; }

private:
  bool has_room() const { return key_.length_ < kBytes; }

  // The lowest bytes of a number, from one to eight. There must have been room before this part.
  [[gnu::always_inline]] void put(uint64_t number, size_t count = 1) {
    store_big_endian(&key_.bytes_[std::exchange(key_.length_, key_.length_ + count)], number << (64 - 8 * count));
  }

  bool stop_with(Mark mark) {
    put(mark);
    return false;
  }

  [[gnu::always_inline]] bool put_part(Term term) {
    if (!has_room()) return false;
    if (term.is_atom() && !is_pattern_ && put_short_atom(atom_entry(term))) return true;
    if (!term.is_small()) return put_other(term);
    return put_integer(term.as_small() < 0, static_cast<uint64_t>(std::abs(term.as_small())));
  }

  bool put_other(Term term) {
    if (is_pattern_ && is_open(term)) return false;
    if (term.is_atom()) {
      put(kAtom);
      return put_text({reinterpret_cast<const uint8_t*>(atom_text(term).data()), atom_text(term).size()}) && end_text();
    }
    if (term.is_tuple()) return put_tuple(Tuple(term));
    if (term.is_bitstring()) return put_bits(term);
    if (term.is_cons()) return put_list(term);
    if (term.is_float()) return put_float(term.as_float());
    if (term.is_big()) {
      Big& big = term.as<Big>();
      if (big.size() == 1) return put_integer(big.negative(), big.limbs()[0]);
      return stop_with(big.negative() ? kHugeNegative : kHugePositive);
    }
    if (!term.is_nil()) return stop_with(term.is_map() || term.is_record() ? kMapOrRecord : kIdentity);
    put(kNil);
    return true;
  }

  // Gives false, and puts nothing, unless the text and the zero that ends it fit a word.
  [[gnu::always_inline]] bool put_short_atom(const AtomEntry& atom) {
    if (atom.size >= 8 || bytes_before_zero(__builtin_bswap64(atom.prefix)) != atom.size) return false;
    put(kAtom);
    put(atom.prefix >> (56 - 8 * atom.size), atom.size + 1);
    return true;
  }

  bool put_tuple(Tuple tuple) {
    if (tuple.arity() >= kLongTuple - kTuple) return stop_with(kLongTuple);
    put(kTuple + tuple.arity());
    return std::ranges::all_of(tuple.elements(),
                               [this](Term element) __attribute__((always_inline)) { return put_part(element); });
  }

  bool put_list(Term list) {
    for (; list.is_cons() && has_room(); list = list.tail()) {
      put(kCons);
      if (!put_part(list.head())) return false;
    }
    return put_part(list);
  }

  [[gnu::always_inline]] bool put_integer(bool negative, uint64_t magnitude) {
    const size_t count = (std::bit_width(negative ? magnitude - 1 : magnitude) + 7) / 8;
    const uint64_t mark = negative ? kNegative - count : kPositive + count;
    const uint64_t bits = negative ? 0 - magnitude : magnitude;
    if (count < 8) {
      put(mark << 8 * count | (bits & ((uint64_t{1} << 8 * count) - 1)), 1 + count);
    } else {
      put(mark);
      put(bits, count);
    }
    return true;
  }

  bool put_float(double value) {
    if (std::fabs(value) >= 0x1p64) return stop_with(value < 0 ? kHugeNegative : kHugePositive);
    const double whole = std::floor(value);
    put_integer(whole < 0, static_cast<uint64_t>(std::fabs(whole)));
    return whole == value || stop_with(kAboveAll);
  }

  // A zero ends a text, so one within it is followed by what no part begins with.
  [[gnu::always_inline]] bool put_text(std::span<const uint8_t> text) {
    while (!text.empty() && has_room()) {
      size_t count = std::min<size_t>(text.size(), 8);
      const uint64_t word = load_short(text.data(), count);
      count = std::min(count, bytes_before_zero(word));
      count > 0 ? put(__builtin_bswap64(word) >> (64 - 8 * count), count) : put(kAboveAll, 2);
      text = text.subspan(std::max<size_t>(count, 1));
    }
    return has_room();
  }

  bool end_text() {
    put(0);
    return true;
  }

  bool put_bits(Term bitstring) {
    has_bits_ = true;
    put(kBits);
    const BitView bits = BitView::of(bitstring);
    if ((bits.start | bits.size) % 8 == 0) return put_text({bits.data + bits.start / 8, bits.size / 8}) && end_text();
    std::array<uint8_t, kBytes> bytes;
    const size_t size = std::min(bits.size, 8 * kBytes);
    copy_bits(bytes.data(), 0, {bits.data, bits.start, size});
    return put_text({bytes.data(), bytes_for(size)}) && bits.size % 8 == 0 && end_text();
  }

  SortKey& key_;
  const bool is_pattern_;
  bool has_bits_ = false;  // odd bits are spelled as a whole byte is, so the bytes never settle a bitstring
};

SortKey::SortKey(Term term) { Writer(*this, false).write(term); }

SortKey::SortKey(Term pattern, uint8_t filler) {
  Writer(*this, true).write(pattern);
  if (!is_complete_ && filler != 0) std::fill(bytes_.begin() + length_, bytes_.end(), filler);
}

}  // namespace clause::ets
