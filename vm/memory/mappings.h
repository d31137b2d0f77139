// vm/memory/mappings.h: large allocations, each in pages of its own. Some are kept when freed, since touching a fresh
// page costs far more than filling it.
//
// Threads: any; one may be freed by another than its maker.
#pragma once

#include <cstddef>
#include <cstdint>

namespace clause {

enum class MappingUse : uint8_t {
  growing,     // a heap or a stack, which may as well have more than it asks for
  prefaulted,  // the same, if it is about to be filled and the caller will have prefault_some() called (prefaulting.h)
  fixed,
};

// A word can be read from any byte of it. May throw a Refusal.
void* allocate_mapping(size_t bytes, MappingUse use);
// It stays where it is.
void shrink_mapping(void* memory, size_t bytes);
void free_mapping(void* memory);
void release_kept_mappings();

}  // namespace clause
