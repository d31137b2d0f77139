#include "vm/memory/blocks.h"

#include <cstdint>
#include <cstdlib>

#include "vm/support/address_space.h"

namespace clause {

void* allocate_block(size_t bytes) { return allocate_bytes(bytes + sizeof(uint64_t)); }

void shrink_block(void* /*block*/, size_t /*bytes*/, size_t /*new_bytes*/) {}

void free_block(void* block, size_t /*bytes*/) { std::free(block); }

}  // namespace clause
