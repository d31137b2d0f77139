// ports/posix/file_extensions.cpp: pipes, nameless files and replacing a mapping, in the POSIX that macOS has too.
//
// Threads: any.
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <array>
#include <filesystem>

#include "ports/descriptors.h"
#include "ports/file_calls.h"
#include "ports/posix/calls.h"
#include "ports/posix/extensions.h"

namespace clause::ports {
namespace posix {

// A child that starts between these calls closes them itself.
int open_pipe(Pipe& pipe) {
  std::array<int, 2> ends{};
  if (::pipe(ends.data()) != 0) return errno;
  for (const int end : ends) fcntl(end, F_SETFD, FD_CLOEXEC);
  pipe.read_end.reset(ends[0]);
  pipe.write_end.reset(ends[1]);
  return 0;
}

void enlarge_pipe(int /*descriptor*/) {}

bool take_lease(int /*descriptor*/) { return false; }
bool has_waiting_writer(int /*descriptor*/) { return false; }
void give_up_lease(int /*descriptor*/) {}

// Pages cannot be moved, but a file can be mapped over them in one step.
bool replace_mapping(std::span<uint8_t> copy, void* place) {
  UniqueDescriptor file;
  const bool is_replaced = system::open_nameless_file(file) == 0 &&
                           write_fully(file.get(), {reinterpret_cast<const char*>(copy.data()), copy.size()}) == 0 &&
                           mmap(place, copy.size(), PROT_READ, MAP_PRIVATE | MAP_FIXED, file.get(), 0) != MAP_FAILED;
  if (is_replaced) munmap(copy.data(), copy.size());
  return is_replaced;
}

}  // namespace posix

namespace system {

int open_nameless_file(UniqueDescriptor& descriptor) {
  std::error_code error;
  const std::string path = std::filesystem::temp_directory_path(error) / ("clause-" + random_name());
  if (error) return error.value();
  const int failure = open_file(path, {.read = true, .write = true, .exclusive = true, .is_private = true}, descriptor);
  if (failure == 0) unlink(path.c_str());
  return failure;
}

}  // namespace system
}  // namespace clause::ports
