// vm/memory/buffer.cpp: allocates the shared buffers behind long binaries, which term/objects.h declares.
#include "vm/term/objects.h"

#include <cstdlib>
#include <new>

#include "vm/memory/memory_limit.h"
#include "vm/memory/usage.h"
#include "vm/support/address_space.h"

namespace clause {

Buffer* Buffer::create(size_t capacity) {
  claim_memory(capacity);
  // The padding lets native code load and store whole words at the end.
  auto* buffer = new (allocate_bytes(sizeof(Buffer) + capacity + sizeof(uint64_t))) Buffer;
  buffer->weight = capacity;
  Usage::add(Usage::Purpose::binaries, capacity);
  return buffer;
}

void Buffer::destroy() {
  Usage::subtract(Usage::Purpose::binaries, capacity());
  this->~Buffer();
  std::free(this);
}

}  // namespace clause
