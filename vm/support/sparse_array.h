// vm/support/sparse_array.h: a large array of zeros, of which only the pages in use take memory. It is never freed.
//
// Threads: any.
#pragma once

#include <cstddef>
#include <new>

#include "vm/support/pages.h"

namespace clause {

template <class Element>
Element* sparse_array(size_t count) {
  const size_t bytes = count * sizeof(Element);
  void* memory = map_pages(bytes);
  if (memory == nullptr) throw std::bad_alloc();
  advise_huge_pages(memory, bytes, false);
  return static_cast<Element*>(memory);
}

}  // namespace clause
