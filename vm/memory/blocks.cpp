// vm/memory/blocks.cpp: takes small blocks from malloc, and maps large ones.
#include "vm/memory/blocks.h"

#include <algorithm>
#include <cstdint>

#include "vm/memory/small_blocks.h"
#include "vm/memory/usage.h"
#include "vm/support/system_allocator.h"

namespace clause {
namespace {

constexpr size_t kPadding = sizeof(uint64_t);
#ifdef __SANITIZE_ADDRESS__  // which sees the bounds and the end of only what comes from malloc
constexpr size_t kSmallestMapping = size_t{2} << 20;
#else
constexpr size_t kSmallestMapping = size_t{96} << 10;
#endif

}  // namespace

void* allocate_block(size_t bytes, MappingUse use) {
  void* block = bytes < kSmallestMapping ? SmallBlocks::allocate(bytes + kPadding) : allocate_mapping(bytes, use);
  Usage::add(Usage::Figure::process_bytes, bytes);
  return block;
}

size_t shrink_block(void* block, size_t bytes, size_t wanted_bytes) {
  // It must be freed in the same way as before.
  const bool is_mapping = bytes >= kSmallestMapping;
  const size_t left = std::min(bytes, std::max(wanted_bytes, is_mapping ? kSmallestMapping : SmallBlocks::kMostBytes));
  if (is_mapping) shrink_mapping(block, left);
  Usage::subtract(Usage::Figure::process_bytes, bytes - left);
  return left;
}

void free_block(void* block, size_t bytes) {
  Usage::subtract(Usage::Figure::process_bytes, bytes);
  bytes < kSmallestMapping ? SmallBlocks::free(block, bytes + kPadding) : free_mapping(block);
}

void release_spare_memory() {
  release_kept_mappings();
  SmallBlocks::release_spare();
  trim_allocator();
}

}  // namespace clause
