// bytecode/shared_library.h: what an ELF shared library says of its processor and of the libraries that it needs.
//
// Threads: any.
#pragma once

#include <cstring>
#include <optional>
#include <string>
#include <vector>

#include "bytecode/byte_stream.h"

namespace clause::bytecode {

struct SharedLibrary {
  std::string processor;
  std::vector<std::string> needed;
  // Where it looks for those, relative to its own folder: "" or, say, "/../lib".
  std::vector<std::string> folders_beside;
};

// Gives nothing for a file of another kind, or a damaged one.
std::optional<SharedLibrary> read_shared_library(Bytes file);

std::string own_processor();

// One of ELF's structures, which need not be aligned in the file. Throws FormatError with the complaint.
template <class Record>
Record read_record(Bytes file, uint64_t offset, const char* complaint) {
  ByteReader in(file, complaint);
  in.take(offset);
  Record record;
  std::memcpy(&record, in.take(sizeof record).data(), sizeof record);
  return record;
}

}  // namespace clause::bytecode
