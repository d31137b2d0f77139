// vm/regex/match_memory.cpp: the allocator that PCRE2 is given for matches.
//
// Threads: see the header.
#include "vm/regex/match_memory.h"

#include <algorithm>
#include <cstdlib>

#include "vm/memory/memory_limit.h"
#include "vm/support/abandonable.h"

namespace clause::regex {
namespace {

constexpr size_t kMostKeptBytes = size_t{1} << 20;
constexpr uint32_t kLeastOffsetPairs = 32;

}  // namespace

MatchMemory::MatchMemory(uint32_t groups, pcre2_jit_stack* jit_stack) {
  const uint32_t pairs = std::max(groups + 1, kLeastOffsetPairs);
  pcre2_general_context* allocator = pcre2_general_context_create(allocate, deallocate, this);
  if (allocator == nullptr) return;
  data_ = pcre2_match_data_create(pairs, allocator);
  context_ = pcre2_match_context_create(allocator);
  if (data_ == nullptr || context_ == nullptr) return;
  pcre2_jit_stack_assign(context_, nullptr, jit_stack);
  offset_pairs_ = pairs;
}

MatchMemory::~MatchMemory() {
  for (void* block : blocks_) std::free(block);
}

void* MatchMemory::allocate(size_t bytes, void* memory) {
  const AbandoningPutOff put_off;
  auto& self = *static_cast<MatchMemory*>(memory);
  self.is_swollen_ |= bytes > kMostKeptBytes;
  void* block = allocate_if_fits(bytes);
  if (block != nullptr) self.blocks_.push_back(block);
  return block;
}

void MatchMemory::deallocate(void* block, void* memory) {
  const AbandoningPutOff put_off;
  std::erase(static_cast<MatchMemory*>(memory)->blocks_, block);
  std::free(block);
}

}  // namespace clause::regex
