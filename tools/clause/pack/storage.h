// tools/clause/pack/storage.h: the owner of the bytes that everything else in the packer only points to.
#pragma once

#include <list>
#include <vector>

#include "ports/mapped_file.h"
#include "tools/clause/support/files.h"

namespace clause::pack {

using bytecode::Bytes;

// What it gives stays where it is for as long as the storage lives.
class Storage {
public:
  // Throws std::system_error.
  Bytes read(const fs::path& path) { return keep(ports::MappedFile(path)); }
  Bytes keep(ports::MappedFile file) { return files_.emplace_back(std::move(file)).bytes(); }
  Bytes keep(std::vector<uint8_t> bytes) { return buffers_.emplace_back(std::move(bytes)); }

private:
  std::list<ports::MappedFile> files_;
  std::list<std::vector<uint8_t>> buffers_;
};

}  // namespace clause::pack
