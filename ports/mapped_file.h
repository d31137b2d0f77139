// ports/mapped_file.h: a whole file in memory, read-only. Any thread may read the bytes.
#pragma once

#include <filesystem>
#include <span>
#include <vector>

#include "ports/file_system.h"

namespace clause::ports {

// Maps a regular file, and reads anything else (a pipe, say) to its end. Moving it leaves the bytes where they are.
class MappedFile {
public:
  using Bytes = std::span<const uint8_t>;

  // Throws std::system_error, whose message is one line: "PATH: No such file or directory".
  explicit MappedFile(const std::filesystem::path& path);
  MappedFile(MappedFile&& other) noexcept;
  MappedFile& operator=(MappedFile&&) = delete;
  ~MappedFile();

  Bytes bytes() const { return mapping_.empty() ? Bytes(copy_) : mapping_; }
  // Whether a later change to the file would show in the bytes.
  bool is_mapped() const { return !mapping_.empty(); }
  // As it was when the file was opened.
  const FileInfo& status() const { return status_; }

private:
  // Returns zero or an error number.
  int load(int descriptor);

  Bytes mapping_;
  std::vector<uint8_t> copy_;
  FileInfo status_;
};

}  // namespace clause::ports
