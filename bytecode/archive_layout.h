// bytecode/archive_layout.h: the fixed-size records of a .cbc file, shared by its reader and its writer.
#pragma once

#include <bit>
#include <cstdint>
#include <string_view>

#include "bytecode/bytes.h"

namespace clause::bytecode::layout {

static_assert(std::endian::native == std::endian::little, "records are copied to and from files as they are");

// The first byte is not text, and the last three show line-ending conversion.
inline constexpr std::string_view kSignature{
    "\x89"
    "CBC\r\n\x1a\n"};
inline constexpr uint32_t kVersion = 2;

// From version 2, this bit of an entry's tag says that its contents are a Zstandard frame.
inline constexpr uint32_t kCompressed = uint32_t{1} << 31;

// Follows the signature, from whose start all offsets count. After it come the section records, then the checksum of
// everything so far.
struct Header {
  uint32_t version, section_count;
  uint64_t size;
};

inline constexpr size_t kFirstSection = kSignature.size() + sizeof(Header);

struct SectionRecord {
  uint16_t id;
  uint16_t required;  // a reader that does not know a required section refuses the file
  uint32_t entry_count;
  uint64_t offset, size, checksum;  // of the index: the entry records, sorted by name, and then the names
};

struct EntryRecord {
  uint32_t name_offset, name_size;  // within the index
  uint32_t size;
  uint32_t tag;  // for a module, its application's position plus one; for a file, 1 if it is executable
  uint64_t offset, checksum;
};

// Ends a standalone executable, directly after its archive.
struct Trailer {
  uint64_t archive_size;
  char signature[kSignature.size()];
};

uint64_t checksum(Bytes bytes);

}  // namespace clause::bytecode::layout
