// ports/portable/shortcuts.cpp: for systems that cannot tell whether a call would wait. The pool makes every such call.
//
// Threads: any.
#include "ports/shortcuts.h"

#include <cerrno>

namespace clause::ports::system {

int64_t read_without_waiting(int /*descriptor*/, std::span<char> /*buffer*/, int64_t /*offset*/) {
  errno = EOPNOTSUPP;
  return -1;
}

int64_t write_without_waiting(int /*descriptor*/, std::string_view /*bytes*/) {
  errno = EOPNOTSUPP;
  return -1;
}

UniqueDescriptor open_readiness_proxy(int /*descriptor*/) {
  errno = EPERM;
  return {};
}

bool is_on_local_disk(int /*descriptor*/) { return false; }

int read_cached_status(const std::string& /*path*/, Links /*links*/, FileInfo& /*info*/) { return kWouldBlock; }

int open_cached(const std::string& /*path*/, UniqueDescriptor& /*descriptor*/) { return kWouldBlock; }

}  // namespace clause::ports::system
