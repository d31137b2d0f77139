// bytecode/mapped_file.h: a whole file in memory, read-only. Any thread may read the bytes.
#pragma once

#include <string>
#include <vector>

#include "bytecode/bytes.h"

namespace clause::bytecode {

// Maps a regular file, and reads anything else (a pipe, say) to its end. Moving it leaves the bytes where they are.
class MappedFile {
public:
  // Throws std::system_error, whose message is one line: "PATH: No such file or directory".
  explicit MappedFile(const std::string& path);
  MappedFile(MappedFile&& other) noexcept;
  MappedFile& operator=(MappedFile&&) = delete;
  ~MappedFile();

  Bytes bytes() const { return mapping_.empty() ? Bytes(copy_) : mapping_; }

private:
  // Returns zero or an error number.
  int load(int descriptor);

  Bytes mapping_;
  std::vector<uint8_t> copy_;
};

}  // namespace clause::bytecode
