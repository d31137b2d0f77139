// vm/data/bitstrings.h: making, slicing, copying and comparing bitstrings. Bit 0 is the top bit of the first byte.
//
// A bitstring of at most HeapBits::kMaxBytes is normally held in the heap, and a longer one is a slice of a buffer; but
// a short one that is being appended to is a slice too. The bits after a bitstring's end may hold anything.
// Threads: any, each with its own heap.
#pragma once

#include <memory>
#include <span>
#include <string_view>

#include "vm/memory/heap.h"

namespace clause {

// A longer bitstring is a system_limit.
inline constexpr size_t kMaxBitstringBits = size_t{1} << 43;

constexpr size_t bytes_for(size_t bits) { return (bits + 7) / 8; }

// A bitstring whose bytes the caller fills in, before the next collection.
struct NewBitstring {
  Term term;
  uint8_t* data;
};
NewBitstring allocate_bitstring(Heap& heap, size_t bits);
inline NewBitstring allocate_binary(Heap& heap, size_t bytes) { return allocate_bitstring(heap, bytes * 8); }

// These copy.
Term make_binary(Heap& heap, std::span<const uint8_t> bytes);
Term make_binary(Heap& heap, std::string_view bytes);
Term make_bitstring(Heap& heap, const BitView& bits);

// A binary of `size` bytes from `offset` in the buffer. Takes over one of the caller's counts.
Term binary_from_buffer(Heap& heap, Buffer* buffer, size_t size, size_t offset = 0);

// Bits [start, end), however few, of the bytes that a handle keeps alive. `data` is aligned.
inline Term make_slice(Heap& heap, Term handle, uint8_t* data, size_t start, size_t end) {
  const Term term = Term::object(heap.object(Kind::slice, Slice::kWords - 1));
  auto& slice = term.as<Slice>();
  slice.end = Term::small(static_cast<int64_t>(end));
  slice.start = Term::small(static_cast<int64_t>(start));
  slice.data = data;
  slice.owner = handle;
  return term;
}

// The same, counting from the start of the bytes that another slice lies in.
inline Term make_slice(Heap& heap, const Slice& other, size_t start, size_t end) {
  return make_slice(heap, other.owner, other.data, start, end);
}

// A part, which must lie within the whole. A short part is copied and a long one shared. The whole may be a match
// context; the result never is.
Term sub_bitstring(Heap& heap, Term bitstring, size_t start, size_t size);
inline Term sub_binary(Heap& heap, Term bitstring, size_t offset, size_t size) {
  return sub_bitstring(heap, bitstring, offset * 8, size * 8);
}

// The same bits as a term that may be kept: a match context's rest, or any other bitstring itself.
inline Term stable_bitstring(Heap& heap, Term bitstring) {
  if (bitstring.kind() != Kind::match_context) return bitstring;
  return sub_bitstring(heap, bitstring, 0, BitView::of(bitstring).size);
}

// Writes the bits from bit `offset` of `target` on. Earlier bits are kept; the rest of the last byte is zeroed.
void copy_bits(uint8_t* target, size_t offset, const BitView& source);

// Negative, zero or positive, in the order of terms.
int compare_bits(const BitView& left, const BitView& right);
inline bool equal_bits(const BitView& left, const BitView& right) {
  return left.size == right.size && compare_bits(left, right) == 0;
}

// A builtin's parameter: a binary's bytes, which are copied only if it does not start on a byte. Valid until the next
// collection.
class Binary {
public:
  static bool accepts(Term term) { return is_binary(term); }
  explicit Binary(Term binary) : term_(binary) {
    const BitView view = BitView::of(binary);
    size_ = view.size / 8;
    data_ = view.start % 8 == 0 ? view.data + view.start / 8 : align();
  }

  Term term() const { return term_; }
  const uint8_t* data() const { return data_; }
  size_t size() const { return size_; }
  std::span<const uint8_t> bytes() const { return {data_, size_}; }
  std::string_view text() const { return {reinterpret_cast<const char*>(data_), size_}; }

private:
  const uint8_t* align();

  Term term_;
  std::unique_ptr<uint8_t[]> copy_;
  const uint8_t* data_;
  size_t size_;
};

// A builtin's parameter: any bitstring.
struct Bitstring : BitView {
  static bool accepts(Term term) { return term.is_bitstring(); }
  explicit Bitstring(Term bitstring) : BitView(BitView::of(bitstring)), term(bitstring) {}
  Term term;
};

}  // namespace clause
