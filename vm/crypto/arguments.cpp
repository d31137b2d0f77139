// vm/crypto/arguments.cpp: flattening iodata, and numbers between terms and libcrypto.
//
// Threads: see the header.
#include "vm/crypto/arguments.h"

#include <algorithm>

#include "vm/context/yielding.h"
#include "vm/data/integers.h"
#include "vm/data/iodata_walker.h"

namespace clause::crypto {
namespace {

constexpr size_t kMostFlattenedBytes = size_t{1} << 20;
constexpr size_t kMostKeyPartBytes = size_t{1} << 20;

}  // namespace

void Bytes::flatten(const char* complaint) {
  BitCounter counter;
  const IodataWalker::Status status = IodataWalker(term_).walk(counter, kStretch);
  if (status == IodataWalker::Status::invalid) {
    expect_plainly(complaint != kPlainly);
    fail_with("badarg"_atom, complaint);
  }
  const size_t size = counter.count / 8;
  if (term_.is_cons() && (status == IodataWalker::Status::paused || size > kMostFlattenedBytes)) throw LongList{term_};

  if (size > sizeof short_copy_) long_copy_ = std::make_unique_for_overwrite<uint8_t[]>(size);
  BitCopier copier{long_copy_ ? long_copy_.get() : short_copy_};
  IodataWalker(term_).walk(copier);
  span_ = {copier.target, size};
}

Output::Output(Heap& heap, size_t capacity) : heap_(heap), capacity_(capacity), binary_{Term::none(), short_bytes_} {
  if (capacity > sizeof short_bytes_) binary_ = allocate_binary(heap, capacity);
}

Term Output::finish(size_t size) {
  if (binary_.term.is_none()) return make_binary(heap_, ByteSpan(short_bytes_, size));
  return size == capacity_ ? binary_.term : sub_binary(heap_, binary_.term, 0, size);
}

bool is_key_part(Term term) {
  if (term.is_integer()) return !is_negative(term);
  return is_binary(term) && BitView::of(term).size / 8 <= kMostKeyPartBytes;
}

std::string key_part_bytes(Term part) {
  if (!part.is_integer()) return std::string(Binary(part).text());
  std::string bytes(magnitude_size(part), '\0');
  magnitude_to_bytes(part, {reinterpret_cast<uint8_t*>(bytes.data()), bytes.size()}, ByteOrder::big);
  return bytes;
}

Number to_number(ByteSpan big_endian) {
  return Number(required(BN_bin2bn(big_endian.data(), static_cast<int>(big_endian.size()), nullptr)));
}

Number to_number(Term part, const char* complaint) {
  expect(is_key_part(part), complaint);
  return to_number(span_of(key_part_bytes(part)));
}

Term number_to_binary(Heap& heap, const BIGNUM* number, int size) {
  size = std::max(size, BN_num_bytes(number));
  const NewBitstring result = allocate_binary(heap, static_cast<size_t>(size));
  BN_bn2binpad(number, result.data, size);
  return result.term;
}

}  // namespace clause::crypto
