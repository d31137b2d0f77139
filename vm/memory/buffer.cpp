// vm/memory/buffer.cpp: allocates the shared buffers behind long binaries, which term/objects.h declares.
#include "vm/term/objects.h"

#include <new>

#include "vm/memory/mappings.h"
#include "vm/memory/memory_limit.h"
#include "vm/memory/small_blocks.h"
#include "vm/memory/usage.h"

namespace clause {
namespace {

// Smaller ones come from malloc, which would take fresh pages for each of these.
constexpr size_t kSmallestMapped = size_t{2} << 20;

// The padding lets native code load and store whole words at the end.
size_t bytes_for(size_t capacity) { return sizeof(Buffer) + capacity + sizeof(uint64_t); }

}  // namespace

Buffer* Buffer::create(size_t capacity) {
  claim_memory(capacity);
  const size_t bytes = bytes_for(capacity);
  auto* buffer =
      new (bytes < kSmallestMapped ? SmallBlocks::allocate(bytes) : allocate_mapping(bytes, MappingUse::fixed)) Buffer;
  buffer->weight = capacity;
  Usage::add(Usage::Figure::binary_bytes, capacity);
  return buffer;
}

void Buffer::destroy() {
  Usage::subtract(Usage::Figure::binary_bytes, capacity());
  const size_t bytes = bytes_for(capacity());
  this->~Buffer();
  bytes < kSmallestMapped ? SmallBlocks::free(this, bytes) : free_mapping(this);
}

}  // namespace clause
