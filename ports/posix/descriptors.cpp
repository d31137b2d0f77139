// ports/posix/descriptors.cpp: descriptors on POSIX systems.
//
// Threads: any.
#include "ports/descriptors.h"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <climits>

#include "ports/posix/calls.h"
#include "ports/posix/extensions.h"

namespace clause::ports {
namespace {

// Written before any other thread exists.
std::optional<rlimit> original_descriptor_limit;

// macOS refuses more at a time.
constexpr size_t kMostBytesPerCall = size_t{1} << 30;

template <class SystemCall>
int64_t when_ready(int descriptor, short event, SystemCall call) {
  for (;;) {
    const int64_t count = blocking_call(call);
    if (count >= 0 || errno != EAGAIN) return count;
    pollfd request{descriptor, event, 0};
    if (blocking_call([&] { return poll(&request, 1, -1); }) < 0) return -1;
  }
}

}  // namespace

void posix::restore_descriptor_limit() {
  if (original_descriptor_limit) setrlimit(RLIMIT_NOFILE, &*original_descriptor_limit);
}

namespace system {

const size_t kAtomicWriteBytes = PIPE_BUF;

int close_descriptor(int descriptor) {
  const int earlier = errno;
  const int error = close(descriptor) == 0 || errno == EINTR ? 0 : errno;
  errno = earlier;
  return error;
}

void prepare_descriptors() {
  for (int descriptor = kStandardInput; descriptor <= kStandardError; ++descriptor) {
    if (fcntl(descriptor, F_GETFD) < 0) open("/dev/null", O_RDONLY | O_CLOEXEC);
  }
  rlimit limit{};
  if (getrlimit(RLIMIT_NOFILE, &limit) != 0 || limit.rlim_cur >= posix::wanted_descriptor_limit(limit)) return;
  original_descriptor_limit = limit;
  limit.rlim_cur = posix::wanted_descriptor_limit(limit);
  setrlimit(RLIMIT_NOFILE, &limit);
}

uint64_t descriptor_limit() {
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  return posix::wanted_descriptor_limit(limit);
}

int inherited_descriptor(int number) { return number; }

bool is_open_for_reading(int descriptor) {
  const int flags = fcntl(descriptor, F_GETFL);
  return flags >= 0 && (flags & O_ACCMODE) != O_WRONLY;
}

UniqueDescriptor duplicate(int descriptor) {
  return UniqueDescriptor(fcntl(descriptor, F_DUPFD_CLOEXEC, kStandardError + 1));
}

bool is_blocking(int descriptor) { return (fcntl(descriptor, F_GETFL) & O_NONBLOCK) == 0; }

void set_blocking(int descriptor, bool blocks) {
  fcntl(descriptor, F_SETFL, blocks ? fcntl(descriptor, F_GETFL) & ~O_NONBLOCK : O_NONBLOCK);
}

int64_t read_once(int descriptor, std::span<char> buffer, int64_t offset) {
  const size_t size = std::min(buffer.size(), kMostBytesPerCall);
  return when_ready(descriptor, POLLIN, [&] {
    return offset == kAtPosition ? read(descriptor, buffer.data(), size)
                                 : pread(descriptor, buffer.data(), size, offset);
  });
}

int64_t write_once(int descriptor, std::string_view bytes, int64_t offset) {
  const size_t size = std::min(bytes.size(), kMostBytesPerCall);
  return when_ready(descriptor, POLLOUT, [&] {
    return offset == kAtPosition ? write(descriptor, bytes.data(), size)
                                 : pwrite(descriptor, bytes.data(), size, offset);
  });
}

}  // namespace system
}  // namespace clause::ports
