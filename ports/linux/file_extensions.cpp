// ports/linux/file_extensions.cpp: pipes, leases and nameless files, by Linux's own calls.
//
// Threads: any.
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <array>

#include "ports/file_calls.h"
#include "ports/posix/calls.h"
#include "ports/posix/extensions.h"

namespace clause::ports {
namespace posix {

int open_pipe(Pipe& pipe) {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) return errno;
  pipe.read_end.reset(ends[0]);
  pipe.write_end.reset(ends[1]);
  return 0;
}

void enlarge_pipe(int descriptor) {
  constexpr int kBytes = 256 * 1024;
  if (const int bytes = fcntl(descriptor, F_GETPIPE_SZ); bytes > 0 && bytes < kBytes) {
    fcntl(descriptor, F_SETPIPE_SZ, kBytes);
  }
}

bool take_lease(int descriptor) { return fcntl(descriptor, F_SETLEASE, F_RDLCK) == 0; }
bool has_waiting_writer(int descriptor) { return fcntl(descriptor, F_GETLEASE) != F_RDLCK; }
void give_up_lease(int descriptor) { fcntl(descriptor, F_SETLEASE, F_UNLCK); }

bool replace_mapping(std::span<uint8_t> copy, void* place) {
  return mprotect(copy.data(), copy.size(), PROT_READ) == 0 &&
         mremap(copy.data(), copy.size(), copy.size(), MREMAP_MAYMOVE | MREMAP_FIXED, place) != MAP_FAILED;
}

}  // namespace posix

namespace system {

int open_nameless_file(UniqueDescriptor& descriptor) {
  descriptor.reset(memfd_create("clause", MFD_CLOEXEC));
  return descriptor ? 0 : errno;
}

}  // namespace system
}  // namespace clause::ports
