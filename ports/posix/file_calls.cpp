// ports/posix/file_calls.cpp: open files on POSIX systems. file_extensions.cpp has the rest.
//
// Threads: any.
#include "ports/file_calls.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <array>

#include "ports/posix/calls.h"

namespace clause::ports::system {
namespace {

int open_flags(const OpenModes& modes) {
  int flags = O_CLOEXEC | O_NOCTTY;
  if (modes.directory) return flags | O_DIRECTORY | (modes.write ? O_RDWR : O_RDONLY);
  if (modes.write) flags |= O_CREAT | (modes.read ? O_RDWR : O_WRONLY);
  if (modes.write && !modes.read && !modes.append) flags |= O_TRUNC;
  if (modes.append) flags |= O_APPEND;
  if (modes.exclusive) flags |= O_EXCL;
  if (modes.sync) flags |= O_SYNC;
  if (modes.never_waits) flags |= O_NONBLOCK;
  return flags;
}

}  // namespace

int open_file(const std::string& path, const OpenModes& modes, UniqueDescriptor& descriptor) {
  const int permissions = modes.is_private ? S_IRUSR | S_IWUSR : DEFFILEMODE;
  descriptor.reset(blocking_call([&] { return open(path.c_str(), open_flags(modes), permissions); }));
  return descriptor ? 0 : errno;
}

std::FILE* create_stream(const std::string& path) { return std::fopen(path.c_str(), "we"); }

int read_status(int descriptor, FileInfo& info) {
  struct stat status{};
  if (const int error = posix::error_of([&] { return fstat(descriptor, &status); })) return error;
  info = posix::file_info_from(status);
  if (info.type != FileType::directory) return 0;
  info.readable = faccessat(descriptor, ".", R_OK, 0) == 0;
  info.writable = faccessat(descriptor, ".", W_OK, 0) == 0;
  return 0;
}

int seek_file(int descriptor, Origin origin, int64_t offset, int64_t& position) {
  constexpr std::array kWhence = {SEEK_SET, SEEK_CUR, SEEK_END};
  position = blocking_call([&] { return lseek(descriptor, offset, kWhence.at(static_cast<size_t>(origin))); });
  return position < 0 ? errno : 0;
}

int truncate_file(int descriptor, int64_t size) {
  return posix::error_of([&] { return ftruncate(descriptor, size); });
}

int map_file(int descriptor, size_t size, std::span<const uint8_t>& mapping) {
  const void* start = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, descriptor, 0);
  if (start == MAP_FAILED) return errno;
  mapping = {static_cast<const uint8_t*>(start), size};
  return 0;
}

void unmap_file(std::span<const uint8_t> mapping) { munmap(const_cast<uint8_t*>(mapping.data()), mapping.size()); }

}  // namespace clause::ports::system
