// vm/memory/shares.h: how much of the memory behind some handles is their holder's. For the thread that owns them.
#pragma once

#include "vm/term/objects.h"

namespace clause {

inline size_t share_of(const Shared& shared) { return shared.weight / shared.count(); }

// Of a chain of handles.
inline size_t share_of(const Handle* handle) {
  size_t bytes = 0;
  for (; handle != nullptr; handle = handle->next) bytes += share_of(*handle->shared);
  return bytes;
}

}  // namespace clause
