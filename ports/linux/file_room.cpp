// ports/linux/file_room.cpp: advice about a file, and setting room aside for it.
//
// Threads: any.
#include <fcntl.h>

#include <array>

#include "ports/file_calls.h"
#include "ports/posix/calls.h"

namespace clause::ports::system {

int advise_file(int descriptor, int64_t offset, int64_t length, Advice advice) {
  constexpr std::array kAdvice = {POSIX_FADV_NORMAL,  POSIX_FADV_SEQUENTIAL, POSIX_FADV_RANDOM,
                                  POSIX_FADV_NOREUSE, POSIX_FADV_WILLNEED,   POSIX_FADV_DONTNEED};
  return posix_fadvise(descriptor, offset, length, kAdvice.at(static_cast<size_t>(advice)));
}

int allocate_file(int descriptor, int64_t offset, int64_t length) {
  const int error = posix::error_of([&] { return fallocate(descriptor, 0, offset, length); });
  return error == EOPNOTSUPP ? posix_fallocate(descriptor, offset, length) : error;
}

}  // namespace clause::ports::system
