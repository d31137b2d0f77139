// vm/memory/blocks.h: the memory under heaps and stacks. Any thread; a block may be freed by another than its maker.
#pragma once

#include <cstddef>

#include "vm/memory/mappings.h"

namespace clause {

// Padded, so that a word can be read from any byte of it.
void* allocate_block(size_t bytes, MappingUse use = MappingUse::growing);
// The block stays where it is. Gives its new size, which may be more than was wanted.
size_t shrink_block(void* block, size_t bytes, size_t wanted_bytes);
void free_block(void* block, size_t bytes);
// Gives the system back what has been freed and is being kept for reuse, here and by malloc.
void release_spare_memory();

}  // namespace clause
