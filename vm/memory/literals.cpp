// vm/memory/literals.cpp: packs each literal into a block of the literals' own range of addresses.
#include "vm/memory/literals.h"

#include <algorithm>
#include <new>

#include "vm/memory/parcel.h"
#include "vm/memory/shared_parts.h"
#include "vm/support/address_space.h"
#include "vm/support/range_allocator.h"

namespace clause {

LiteralRange literal_range;

namespace {

constexpr size_t kLargestRangeBytes = size_t{16} << 30;

RangeAllocator* const allocator = [] {
  const size_t bytes = affordable_count(kLargestRangeBytes, 1, 10);
  literal_range = {reinterpret_cast<uint64_t>(reserve_address_space(bytes)), bytes};
  return new RangeAllocator(bytes);
}();

size_t block_size(size_t words) { return sizeof(PackedTerm) + words * sizeof(Term); }

PackedTerm& packed_before(Term* words) { return reinterpret_cast<PackedTerm*>(words)[-1]; }

void* allocate_literal(size_t words) {
  const std::optional<size_t> offset = allocator->allocate(block_size(words));
  if (!offset) out_of_memory(block_size(words));
  return reinterpret_cast<void*>(literal_range.start + *offset);
}

Term* start_of(std::span<Term> block) { return block.data(); }

Term* address_of(Term pointer) { return pointer.is_cons() ? pointer.cell() : pointer.words(); }

}  // namespace

Term make_literal(Term term) {
  if (term.is_immediate()) return term;
  const StagedTerm staged(term, Literals::copy);
  return (new (allocate_literal(staged.words())) PackedTerm(staged))->term();
}

Term make_literal(Term term, SharedParts& parts) {
  return term.is_immediate() ? term : (new (allocate_literal(parts.words())) PackedTerm(term, parts))->term();
}

RetiredLiterals::RetiredLiterals(std::vector<std::span<Term>> blocks) : blocks_(std::move(blocks)) {
  std::ranges::sort(blocks_, {}, start_of);
}

bool RetiredLiterals::contain(Term literal) const {
  Term* const address = address_of(literal);
  const auto after = std::ranges::upper_bound(blocks_, address, {}, start_of);
  return after != blocks_.begin() && address < after[-1].data() + after[-1].size();
}

std::span<Term> words_of_literal(Term literal) {
  Term* first = address_of(literal);
  return {first, packed_before(first).words()};
}

void free_literal(std::span<Term> words) {
  PackedTerm* packed = &packed_before(words.data());
  packed->~PackedTerm();
  discard_pages(packed, block_size(words.size()));
  allocator->free(reinterpret_cast<uint64_t>(packed) - literal_range.start, block_size(words.size()));
}

}  // namespace clause
