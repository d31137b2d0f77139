// ports/linux/memory_file.cpp: a sealed memfd, named through /proc.
//
// Threads: any.
#include "ports/memory_file.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>

#include "ports/descriptors.h"

namespace clause::ports {

int make_memory_file(const std::string& name, std::string_view contents, bool executable, MemoryFile& file) {
  constexpr size_t kLongestName = 200;
  file.descriptor.reset(memfd_create(name.substr(0, kLongestName).c_str(), MFD_CLOEXEC | MFD_ALLOW_SEALING));
  if (!file.descriptor) return errno;
  const int descriptor = file.descriptor.get();
  if (const int error = write_fully(descriptor, contents)) return error;
  if (fchmod(descriptor, executable ? S_IRUSR | S_IXUSR : S_IRUSR) != 0) return errno;
  if (fcntl(descriptor, F_ADD_SEALS, F_SEAL_WRITE | F_SEAL_SHRINK | F_SEAL_GROW) != 0) return errno;
  // Not /proc/self: a child does not inherit the descriptor.
  file.path = "/proc/" + std::to_string(getpid()) + "/fd/" + std::to_string(descriptor);
  return 0;
}

void remove_memory_files() {}

}  // namespace clause::ports
