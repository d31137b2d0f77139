// vm/context/stack.cpp: growing and shrinking a process's stack, which context.h declares.
#include <algorithm>

#include "vm/context/context.h"
#include "vm/memory/blocks.h"

namespace clause {

Stack::~Stack() {
  if (base != nullptr) free_block(limit - kRedZone, (capacity() + kRedZone) * sizeof(Term));
}

void Stack::grow(size_t words) { resize(std::max(2 * capacity(), used() + words)); }

void Stack::shrink(size_t spare_words) {
  if (used() + spare_words < capacity()) resize(used() + spare_words);
}

void Stack::resize(size_t words) {
  Stack old;  // takes the old block, and frees it
  std::swap(old.pointer, pointer);
  std::swap(old.limit, limit);
  std::swap(old.base, base);
  limit = static_cast<Term*>(allocate_block((words + kRedZone) * sizeof(Term))) + kRedZone;
  base = limit + words;
  pointer = std::copy_backward(old.pointer, old.base, base);
}

}  // namespace clause
