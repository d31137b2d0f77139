// bytecode/mapped_file.cpp: opens and maps a file.
#include "bytecode/mapped_file.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>
#include <utility>

namespace clause::bytecode {

namespace {
constexpr size_t kReadSize = size_t{64} << 10;
constexpr size_t kLongestStream = size_t{1} << 30;
}  // namespace

MappedFile::MappedFile(const std::string& path) {
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) throw std::system_error(errno, std::generic_category(), path);
  const int error = load(descriptor);
  close(descriptor);
  if (error != 0) throw std::system_error(error, std::generic_category(), path);
}

MappedFile::MappedFile(MappedFile&& other) noexcept
    : mapping_(std::exchange(other.mapping_, {})), copy_(std::move(other.copy_)), status_(other.status_) {}

MappedFile::~MappedFile() {
  if (!mapping_.empty()) munmap(const_cast<uint8_t*>(mapping_.data()), mapping_.size());
}

int MappedFile::load(int descriptor) {
  if (fstat(descriptor, &status_) != 0) return errno;
  if (S_ISREG(status_.st_mode) && status_.st_size > 0) {
    const auto size = static_cast<size_t>(status_.st_size);
    void* start = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, descriptor, 0);
    if (start == MAP_FAILED) return errno;
    mapping_ = {static_cast<const uint8_t*>(start), size};
    return 0;
  }
  for (size_t size = 0; size <= kLongestStream;) {
    copy_.resize(size + kReadSize);
    const ssize_t count = read(descriptor, copy_.data() + size, kReadSize);
    if (count < 0 && errno != EINTR) return errno;
    if (count > 0) size += static_cast<size_t>(count);
    if (count == 0) {
      copy_.resize(size);
      return 0;
    }
  }
  return EFBIG;
}

}  // namespace clause::bytecode
