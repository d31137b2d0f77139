// vm/data/bitstrings.cpp: making, slicing, copying and comparing bitstrings. Nothing here reads or writes outside a
// BitView's bytes, so they need not be a term's.
#include "vm/data/bitstrings.h"

#include <algorithm>
#include <cstring>

#include "vm/data/bit_fields.h"
#include "vm/support/three_way.h"
#include "vm/term/shorthands.h"

namespace clause {
namespace {

constexpr size_t kMaxHeapBits = HeapBits::kMaxBytes * 8;

// From 1 to 8 bits, at the top of a byte whose other bits are zero.
uint8_t leading_bits(const uint8_t* data, size_t position, size_t count) {
  const uint8_t* first = data + position / 8;
  const size_t skipped = position % 8;
  unsigned bits = unsigned{first[0]} << skipped;
  if (skipped + count > 8) bits |= first[1] >> (8 - skipped);
  return static_cast<uint8_t>(bits & (0xff00U >> count));
}

[[gnu::always_inline]] inline void copy_to_byte_boundary(uint8_t* target, BitView source) {
  const size_t whole = source.size / 8;
  const uint8_t* bytes = source.data + source.start / 8;
  const size_t skipped = source.start % 8;
  if (skipped == 0) {
    copy_short(target, bytes, whole);
  } else {
    size_t index = 0;
    for (; index + 8 <= whole; index += 8) store_big_endian(target + index, read_field(bytes + index, skipped, 64));
    for (; index < whole; ++index) target[index] = leading_bits(bytes + index, skipped, 8);
  }
  if (source.size % 8 != 0) target[whole] = leading_bits(bytes + whole, skipped, source.size % 8);
}

[[gnu::noinline]] NewBitstring allocate_buffer(Heap& heap, size_t bits) {
  Buffer* buffer = Buffer::create(bytes_for(bits));
  return {make_slice(heap, heap.handle(Kind::handle, buffer, Handle::kSealed), buffer->data(), 0, bits),
          buffer->data()};
}

}  // namespace

NewBitstring allocate_bitstring(Heap& heap, size_t bits) {
  if (bits > kMaxHeapBits) return allocate_buffer(heap, bits);
  const Term term = Term::object(heap.object(Kind::heap_bits, HeapBits::words_for(bits) - 1));
  term.as<HeapBits>().size = natural(bits);
  return {term, term.as<HeapBits>().data()};
}

[[gnu::flatten]] Term make_binary(Heap& heap, std::span<const uint8_t> bytes) {
  const NewBitstring binary = allocate_binary(heap, bytes.size());
  copy_short(binary.data, bytes.data(), bytes.size());
  return binary.term;
}

Term make_binary(Heap& heap, std::string_view bytes) {
  return make_binary(heap, std::span(reinterpret_cast<const uint8_t*>(bytes.data()), bytes.size()));
}

Term make_bitstring(Heap& heap, const BitView& bits) {
  const NewBitstring copy = allocate_bitstring(heap, bits.size);
  copy_bits(copy.data, 0, bits);
  return copy.term;
}

Term binary_from_buffer(Heap& heap, Buffer* buffer, size_t size, size_t offset) {
  if (size > HeapBits::kMaxBytes) {
    const Term handle = heap.handle(Kind::handle, buffer, Handle::kSealed);
    return make_slice(heap, handle, buffer->data(), offset * 8, (offset + size) * 8);
  }
  const Term binary = make_binary(heap, std::span(buffer->data() + offset, size));
  buffer->release();
  return binary;
}

Term sub_bitstring(Heap& heap, Term bitstring, size_t start, size_t size) {
  const BitView whole = BitView::of(bitstring);
  assert(start + size <= whole.size);
  start += whole.start;
  if (size > kMaxHeapBits) return make_slice(heap, bitstring.as<Slice>(), start, start + size);
  return make_short_bitstring(heap, {whole.data, start, size});
}

void copy_bits(uint8_t* target, size_t offset, const BitView& source) {
  if (source.size == 0) return;
  target += offset / 8;
  size_t done = 0;
  if (const size_t kept = offset % 8; kept != 0) {
    done = std::min(8 - kept, source.size);
    *target =
        static_cast<uint8_t>((*target & (0xff00U >> kept)) | leading_bits(source.data, source.start, done) >> kept);
    ++target;
  }
  copy_to_byte_boundary(target, {source.data, source.start + done, source.size - done});
}

int compare_bits(const BitView& left, const BitView& right) {
  const size_t common = std::min(left.size, right.size);
  size_t done = 0;
  if (left.start % 8 == 0 && right.start % 8 == 0 && common >= 8) {
    const int order = std::memcmp(left.data + left.start / 8, right.data + right.start / 8, common / 8);
    if (order != 0) return order;
    done = common - common % 8;
  }
  for (; done + 64 <= common; done += 64) {
    const uint64_t first = read_field(left.data, left.start + done, 64);
    const uint64_t second = read_field(right.data, right.start + done, 64);
    if (first != second) return first < second ? -1 : 1;
  }
  for (; done < common; done += 8) {
    const size_t count = std::min<size_t>(8, common - done);
    const int order =
        leading_bits(left.data, left.start + done, count) - leading_bits(right.data, right.start + done, count);
    if (order != 0) return order;
  }
  return three_way(left.size, right.size);
}

const uint8_t* Binary::align() {
  const BitView view = BitView::of(term_);
  copy_ = std::make_unique_for_overwrite<uint8_t[]>(view.size / 8);
  copy_bits(copy_.get(), 0, view);
  return copy_.get();
}

}  // namespace clause
