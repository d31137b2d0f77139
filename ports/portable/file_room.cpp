// ports/portable/file_room.cpp: for systems that take no advice about a file, and set room aside only by its size.
//
// Threads: any.
#include <cerrno>

#include "ports/file_calls.h"

namespace clause::ports::system {

int advise_file(int /*descriptor*/, int64_t /*offset*/, int64_t /*length*/, Advice /*advice*/) { return 0; }

int allocate_file(int descriptor, int64_t offset, int64_t length) {
  int64_t end = 0;
  if (offset < 0 || length <= 0) return EINVAL;
  if (__builtin_add_overflow(offset, length, &end)) return EFBIG;
  FileInfo info;
  if (const int error = read_status(descriptor, info)) return error;
  return static_cast<uint64_t>(end) > info.size ? truncate_file(descriptor, end) : 0;
}

}  // namespace clause::ports::system
