// vm/support/owned.h: sole ownership of an object from a C library, which has its own function to free it.
//
// Threads: as a std::unique_ptr.
#pragma once

#include <memory>

namespace clause {

template <auto Free>
struct FreeWith {
  void operator()(auto* object) const { Free(object); }
};

template <class Object, auto Free>
using Owned = std::unique_ptr<Object, FreeWith<Free>>;

}  // namespace clause
