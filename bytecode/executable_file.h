// bytecode/executable_file.h: the parts of Windows's and macOS's executables that say what they are for, and where
// their signatures lie.
//
// Threads: any. A damaged file throws FormatError.
#pragma once

#include <cstring>
#include <optional>
#include <vector>

#include "bytecode/byte_stream.h"

namespace clause::bytecode {

// One of a format's structures, which need not be aligned in the file. Throws FormatError with the complaint.
template <class Record>
Record read_record(Bytes file, uint64_t offset, const char* complaint = "the executable is damaged") {
  ByteReader in(file, complaint);
  in.take(offset);
  Record record;
  std::memcpy(&record, in.take(sizeof record).data(), sizeof record);
  return record;
}

namespace pe {

struct Header {
  enum : uint16_t { kLibrary = 0x2000 };

  char signature[4];
  uint16_t machine;
  uint16_t section_count;
  uint32_t time;
  uint32_t symbols_offset;
  uint32_t symbol_count;
  uint16_t optional_header_size;
  uint16_t characteristics;
};

// Nothing for a file of another kind.
std::optional<uint64_t> header_offset(Bytes file);

}  // namespace pe

namespace mach_o {

inline constexpr std::string_view kMagic = "\xcf\xfa\xed\xfe";

struct Header {
  enum : uint8_t { kLibrary = 6, kBundle = 8 };

  char magic[4];
  uint32_t processor;
  uint32_t processor_variant;
  uint32_t type;
  uint32_t command_count;
  uint32_t commands_size;
  uint32_t flags;
  uint32_t reserved;
};

struct SegmentCommand {
  static constexpr uint32_t kKind = 0x19;

  uint32_t kind, size;
  char name[16];
  uint64_t address, memory_size, offset, file_size;
};

struct SymbolsCommand {
  static constexpr uint32_t kKind = 0x2;

  uint32_t kind, size;
  uint32_t symbols_offset, symbol_count, strings_offset, strings_size;
};

struct SignatureCommand {
  static constexpr uint32_t kKind = 0x1d;

  uint32_t kind, size;
  uint32_t offset, data_size;
};

// The offsets of the load commands of one kind.
std::vector<uint64_t> find_commands(Bytes file, uint32_t kind);

}  // namespace mach_o

// A signature comes last in an executable, and covers all that is before it. Any other file is given whole.
Bytes without_signature(Bytes executable);

}  // namespace clause::bytecode
