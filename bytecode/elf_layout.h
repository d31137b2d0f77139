// bytecode/elf_layout.h: the records of a 64-bit ELF file that Clause reads or changes. Any thread.
#pragma once

#include <cstdint>
#include <string_view>

namespace clause::bytecode::elf {

inline constexpr std::string_view kMagic = "\177ELF";

struct Header {
  enum : uint8_t { k64Bits = 2, kSharedObject = 3 };

  char magic[4];
  uint8_t word_size;
  uint8_t rest_of_identity[11];
  uint16_t type;
  uint16_t machine;
  uint32_t version;
  uint64_t entry;
  uint64_t segments_offset;
  uint64_t sections_offset;
  uint32_t flags;
  uint16_t size;
  uint16_t segment_size;
  uint16_t segment_count;
  uint16_t section_size;
  uint16_t section_count;
  uint16_t section_of_names;
};

struct Segment {
  enum : uint8_t { kLoaded = 1, kDynamic = 2 };

  uint32_t type;
  uint32_t flags;
  uint64_t offset;
  uint64_t address;
  uint64_t physical_address;
  uint64_t file_size;
  uint64_t memory_size;
  uint64_t alignment;
};

struct DynamicEntry {
  enum : uint8_t { kNeeded = 1, kStrings = 5, kOldSearchPath = 15, kSearchPath = 29 };

  int64_t tag;
  uint64_t value;
};

}  // namespace clause::bytecode::elf
