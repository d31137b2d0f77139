// ports/mapped_file.cpp: opens and maps a file.
#include "ports/mapped_file.h"

#include <cerrno>
#include <system_error>
#include <utility>

#include "ports/descriptors.h"
#include "ports/file_calls.h"

namespace clause::ports {

MappedFile::MappedFile(const std::filesystem::path& path) {
  UniqueDescriptor file;
  int error = system::open_file(path.string(), {.read = true}, file);
  if (error == 0) error = load(file.get());
  if (error != 0) throw std::system_error(error, std::generic_category(), path.string());
}

MappedFile::MappedFile(MappedFile&& other) noexcept
    : mapping_(std::exchange(other.mapping_, {})), copy_(std::move(other.copy_)), status_(other.status_) {}

MappedFile::~MappedFile() {
  if (!mapping_.empty()) system::unmap_file(mapping_);
}

int MappedFile::load(int descriptor) {
  if (const int error = system::read_status(descriptor, status_)) return error;
  if (status_.type == FileType::directory) return EISDIR;
  if (status_.type == FileType::regular && status_.size > 0)
    return system::map_file(descriptor, status_.size, mapping_);
  return read_to_end(descriptor, copy_);
}

}  // namespace clause::ports
