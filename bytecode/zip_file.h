// bytecode/zip_file.h: a zip archive, as in an escript or an .ez file. An entry is inflated only when it is read.
//
// Threads: a ZipFile never changes. The bytes must outlive it. Everything here throws FormatError.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "bytecode/bytes.h"

namespace clause::bytecode {

class ZipFile {
public:
  struct Entry {
    uint64_t method, checksum, stored_size, offset;
    bool executable;
  };
  using Entries = std::map<std::string, Entry, std::less<>>;

  explicit ZipFile(Bytes bytes);

  // By path, without "." parts. The path of a folder ends in a slash, but an archive need not list its folders.
  const Entries& entries() const { return entries_; }
  std::vector<uint8_t> read(const Entry& entry) const;

private:
  Bytes bytes_;
  Entries entries_;
};

}  // namespace clause::bytecode
