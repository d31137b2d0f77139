// vm/support/sparse_array.h: a large array of zeros, of which only the pages in use take memory. It is never freed.
//
// Threads: any.
#pragma once

#include <sys/mman.h>

#include <cstddef>
#include <new>

namespace clause {

template <class Element>
Element* sparse_array(size_t count) {
  const size_t bytes = count * sizeof(Element);
  void* memory = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (memory == MAP_FAILED) throw std::bad_alloc();
  madvise(memory, bytes, MADV_NOHUGEPAGE);
  return static_cast<Element*>(memory);
}

}  // namespace clause
