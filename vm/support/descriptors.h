// vm/support/descriptors.h: blocking output, for the work that comes before the schedulers start. Any thread.
#pragma once

#include <unistd.h>

#include <cerrno>

#include "bytecode/bytes.h"

namespace clause {

// On failure, errno says why.
inline bool write_fully(int descriptor, bytecode::Bytes bytes) {
  while (!bytes.empty()) {
    const ssize_t count = write(descriptor, bytes.data(), bytes.size());
    if (count < 0 && errno != EINTR) return false;
    if (count > 0) bytes = bytes.subspan(static_cast<size_t>(count));
  }
  return true;
}

}  // namespace clause
