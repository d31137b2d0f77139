// vm/builtins/binaries.cpp: measuring, slicing, copying and listing bitstrings, in `erlang` and `binary`.
//
// Threads: the one that is running the process.
#include <algorithm>
#include <cstring>

#include "vm/builtins/byte_range.h"
#include "vm/context/yielding.h"
#include "vm/data/bit_fields.h"
#include "vm/data/bitstrings.h"
#include "vm/data/integers.h"
#include "vm/data/lists.h"
#include "vm/term/shorthands.h"

namespace clause {
namespace {

constexpr size_t kCopiedBytesPerReduction = 128;

using AnyBits = Checked<&Term::is_bitstring>;

// A binary whose bytes need not be aligned, which spares the copy that Binary would make.
struct AnyBinary : Bitstring {
  static bool accepts(Term term) { return is_binary(term); }
  using Bitstring::Bitstring;
  size_t bytes() const { return size / 8; }
  Term byte_at(size_t index) const { return natural(read_field(data, start + index * 8, 8)); }
};

struct Endianness {
  static bool accepts(Term term) { return term.same_word("big"_atom) || term.same_word("little"_atom); }
  explicit Endianness(Term term) : order(term.same_word("big"_atom) ? ByteOrder::big : ByteOrder::little) {}
  ByteOrder order;
};

Result bit_size(Context& /*context*/, Bitstring bits) { return natural(bits.size); }
Result byte_size(Context& /*context*/, Bitstring bits) { return natural(bytes_for(bits.size)); }

Result part(Context& context, Term binary, Term start, Term length) {
  if (!is_binary(binary)) return badarg();
  const std::optional<ByteRange> range = ByteRange::within(BitView::of(binary).size / 8, start, length);
  return range ? sub_binary(context.heap, binary, range->start, range->size()) : badarg();
}

Result part_by_pair(Context& context, Term binary, Term pair) {
  return pair.is_tuple_of(2) ? part(context, binary, Tuple(pair)[0], Tuple(pair)[1]) : badarg();
}

Result split_binary(Context& context, AnyBits bits, Natural position) {
  const size_t size = BitView::of(bits).size;
  if (position.value > size / 8) return badarg();
  const size_t cut = position.value * 8;
  const Term front = sub_bitstring(context.heap, bits, 0, cut);
  return context.heap.tuple(front, sub_bitstring(context.heap, bits, cut, size - cut));
}

Result at(Context& /*context*/, AnyBinary binary, Natural index) {
  return index.value < binary.bytes() ? binary.byte_at(index.value) : badarg();
}

Result first(Context& /*context*/, AnyBinary binary) { return binary.size == 0 ? badarg() : binary.byte_at(0); }

Result last(Context& /*context*/, AnyBinary binary) {
  return binary.size == 0 ? badarg() : binary.byte_at(binary.bytes() - 1);
}

// Puts bytes [start, end) in front of the tail. A long list is built from its end, a piece in each time slice.
Result list_bytes(Context& context, AnyBits bits, Natural start, Natural end, Term tail) {
  constexpr size_t kBytesPerStep = 2;  // writing a cell waits for no load
  const size_t count = std::min(end.value - start.value, kBytesPerStep * kStretch);
  if (count == 0) return tail;
  const size_t from = end.value - count;
  const bool aligned = BitView::of(bits).start % 8 == 0;
  const Term piece = aligned ? bits.term() : sub_binary(context.heap, bits, from, count);
  const Term list = string_from_bytes(context.heap, Binary(piece).text().substr(aligned ? from : 0, count), tail);
  charge_steps(context, count / kBytesPerStep);
  if (from == start.value) return list;
  return continue_with<list_bytes, "erlang", "binary_to_list_continue">(
      context, {stable_bitstring(context.heap, bits), natural(start.value), natural(from), list});
}

Result list_range(Context& context, Term bits, ByteRange range, Term tail = Term::nil()) {
  return list_bytes(context, AnyBits(bits), Natural(natural(range.start)), Natural(natural(range.end)), tail);
}

Result binary_to_list(Context& context, Term binary) {
  return is_binary(binary) ? list_range(context, binary, {0, BitView::of(binary).size / 8}) : badarg();
}

// Positions count from one, and both ends are included.
Result binary_range_to_list(Context& context, AnyBinary binary, Natural start, Natural stop) {
  if (start.value < 1 || start.value > stop.value || stop.value > binary.bytes()) return badarg();
  return list_range(context, binary.term, {start.value - 1, stop.value});
}

Result bitstring_to_list(Context& context, Bitstring bits) {
  Heap& heap = context.heap;
  const size_t odd = bits.size % 8;
  const Term tail = odd == 0 ? Term::nil() : heap.list(sub_bitstring(heap, bits.term, bits.size - odd, odd));
  return list_range(context, bits.term, {0, bits.size / 8}, tail);
}

// Fills the target, which nobody else has seen, with copies of the source; `filled` bytes are there already.
Result fill_with_copies(Context& context, AnyBinary source, AnyBinary target, Natural filled) {
  auto* data = const_cast<uint8_t*>(target.data);
  const size_t stop = std::min<size_t>(target.bytes(), filled.value + kTimeSlice * kCopiedBytesPerReduction);
  size_t done = filled.value;
  if (done < source.bytes()) {
    const size_t count = std::min(source.bytes(), stop) - done;
    copy_bits(data, done * 8, {source.data, source.start + done * 8, count * 8});
    done += count;
  }
  while (done < stop) {
    const size_t phase = done % source.bytes();
    const size_t count = std::min(done - phase, stop - done);
    std::memcpy(data + done, data + phase, count);
    done += count;
  }
  context.charge((done - filled.value) / kCopiedBytesPerReduction);
  if (done == target.bytes()) return target.term;
  return continue_with<fill_with_copies, "binary", "copy_continue">(context, {source.term, target.term, natural(done)});
}

Result copy_times(Context& context, AnyBinary binary, Term times) {
  const std::optional<uint64_t> count = to_uint64(times);
  if (!count) return badarg();
  size_t bits = 0;
  if (__builtin_mul_overflow(binary.size, *count, &bits) || bits > kMaxBitstringBits) return system_limit();
  const NewBitstring target = allocate_bitstring(context.heap, bits);
  if (binary.bytes() == 1 && *count <= kStretch) {  // as for padding
    std::memset(target.data, static_cast<int>(binary.byte_at(0).as_small()), *count);
    context.charge(*count / kCopiedBytesPerReduction);
    return target.term;
  }
  return fill_with_copies(context, binary, AnyBinary(target.term), Natural(natural(0)));
}

Result copy(Context& context, Term binary) {
  if (!is_binary(binary)) return badarg();
  if (BitView::of(binary).size <= HeapBits::kMaxBytes * 8)
    return make_short_bitstring(context.heap, BitView::of(binary));
  return copy_times(context, AnyBinary(binary), Term::small(1));
}

Result referenced_byte_size(Context& /*context*/, Bitstring bits) {
  const Term owner = bits.term.kind() == Kind::heap_bits ? bits.term : bits.term.as<Slice>().owner;
  if (owner.kind() == Kind::heap_bits) return natural(bits.size / 8);
  return natural(owner.as<Handle>().shared->weight);
}

Result encode_unsigned_in_order(Context& context, Term integer, Endianness endianness) {
  if (!integer.is_integer() || is_negative(integer)) return badarg();
  const size_t size = std::max<size_t>(magnitude_size(integer), 1);
  const NewBitstring binary = allocate_binary(context.heap, size);
  magnitude_to_bytes(integer, {binary.data, size}, endianness.order);
  context.charge(size / kCopiedBytesPerReduction);
  return binary.term;
}

Result encode_unsigned(Context& context, Term integer) {
  return encode_unsigned_in_order(context, integer, Endianness("big"_atom));
}

Result decode_unsigned_in_order(Context& context, Binary binary, Endianness endianness) {
  context.charge(binary.size() / kCopiedBytesPerReduction);
  const Term integer = integer_from_bytes(context.heap, binary.bytes(), endianness.order);
  return integer.is_none() ? system_limit() : integer;
}

Result decode_unsigned(Context& context, Binary binary) {
  return decode_unsigned_in_order(context, std::move(binary), Endianness("big"_atom));
}

enum class Side : uint8_t { front, back };

// How many bytes agree at that side, up to the limit.
template <Side From>
size_t common_bytes(const AnyBinary& left, const AnyBinary& right, size_t limit) {
  const auto run = [](const AnyBinary& binary, size_t done, size_t count) {
    const size_t offset = From == Side::front ? done : binary.bytes() - done - count;
    return BitView{binary.data, binary.start + offset * 8, count * 8};
  };
  size_t done = 0;
  for (const size_t count : {size_t{4096}, size_t{256}}) {
    while (done + count <= limit && equal_bits(run(left, done, count), run(right, done, count))) done += count;
  }
  const auto field = [&](const AnyBinary& binary, size_t count) {
    return read_field(binary.data, run(binary, done, count).start, count * 8);
  };
  while (done + 8 <= limit && field(left, 8) == field(right, 8)) done += 8;
  while (done < limit && field(left, 1) == field(right, 1)) ++done;
  return done;
}

// Narrows `common` by comparing the first binary with each of the others.
template <Side From>
Result narrow_common(Context& context, AnyBinary model, Term others, Natural common) {
  for (; others.is_cons(); others = others.tail()) {
    const AnyBinary other(others.head());
    common.value = common_bytes<From>(model, other, std::min(common.value, other.bytes()));
    context.charge(1 + common.value / kCopiedBytesPerReduction);
    if (context.reductions <= 0) {
      return continue_with<narrow_common<From>, "binary", "longest_common_continue">(
          context, {model.term, others.tail(), natural(common.value)});
    }
  }
  return natural(common.value);
}

template <Side From>
Result longest_common(Context& context, ListElements binaries) {
  if (binaries.term().is_nil()) return badarg();
  for (const Term binary : binaries) {
    if (!is_binary(binary)) return badarg();
  }
  const AnyBinary model(binaries.term().head());
  return narrow_common<From>(context, model, binaries.term().tail(), Natural(natural(model.bytes())));
}

constexpr Builtin kBuiltins[] = {
    builtin<bit_size>("erlang", "bit_size"),
    builtin<byte_size>("erlang", "byte_size"),
    builtin<part>("erlang", "binary_part"),
    builtin<part_by_pair>("erlang", "binary_part"),
    builtin<split_binary>("erlang", "split_binary", Effects::local),
    builtin<binary_to_list>("erlang", "binary_to_list"),
    builtin<binary_range_to_list>("erlang", "binary_to_list"),
    builtin<bitstring_to_list>("erlang", "bitstring_to_list"),
    builtin<part>("binary", "part", Effects::local),
    builtin<part_by_pair>("binary", "part", Effects::local),
    builtin<at>("binary", "at", Effects::local),
    builtin<first>("binary", "first", Effects::local),
    builtin<last>("binary", "last", Effects::local),
    builtin<copy>("binary", "copy"),
    builtin<copy_times>("binary", "copy"),
    builtin<referenced_byte_size>("binary", "referenced_byte_size"),
    builtin<encode_unsigned>("binary", "encode_unsigned", Effects::local),
    builtin<encode_unsigned_in_order>("binary", "encode_unsigned", Effects::local),
    builtin<decode_unsigned>("binary", "decode_unsigned", Effects::local),
    builtin<decode_unsigned_in_order>("binary", "decode_unsigned", Effects::local),
    builtin<longest_common<Side::front>>("binary", "longest_common_prefix"),
    builtin<longest_common<Side::back>>("binary", "longest_common_suffix"),
};
const BuiltinTable table(kBuiltins);

}  // namespace
}  // namespace clause
