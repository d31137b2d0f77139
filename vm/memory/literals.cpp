#include "vm/memory/literals.h"

#include <mutex>
#include <new>

#include "vm/memory/parcel.h"
#include "vm/support/address_space.h"

namespace clause {

LiteralRange literal_range;

namespace {

constexpr size_t kRangeBytes = size_t{16} << 30;

std::mutex range_mutex;
size_t used_bytes = 0;

[[maybe_unused]] const bool kRangeReserved = [] {
  literal_range = {reinterpret_cast<uint64_t>(reserve_address_space(kRangeBytes)), kRangeBytes};
  return true;
}();

void* allocate_in_range(size_t bytes) {
  const std::lock_guard lock(range_mutex);
  if (kRangeBytes - used_bytes <= bytes) out_of_memory(bytes);
  return reinterpret_cast<void*>(literal_range.start + std::exchange(used_bytes, used_bytes + bytes));
}

}  // namespace

Term make_literal(Term term) {
  if (term.is_immediate()) return term;
  const size_t words = copied_size(term, Literals::copy);
  void* memory = allocate_in_range(sizeof(PackedTerm) + words * sizeof(Term));
  return (new (memory) PackedTerm(term, words, Literals::copy))->term();
}

void retire_literal(Term /*literal*/) {}

}  // namespace clause
