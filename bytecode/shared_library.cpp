// bytecode/shared_library.cpp: reads the header of an ELF, PE or Mach-O file, and ELF's dynamic segment.
#include "bytecode/shared_library.h"

#include <sstream>

#include "bytecode/elf_layout.h"
#include "bytecode/executable_file.h"

namespace clause::bytecode {
namespace {

constexpr const char* kDamaged = "the library is damaged";

constexpr const char *kX86 = "x86-64", *kArm = "AArch64";

// The three formats happen to use different numbers.
std::string processor_name(uint32_t machine) {
  switch (machine) {
    case 62:
    case 0x8664:
    case 0x1000007: return kX86;
    case 183:
    case 0xaa64:
    case 0x100000c: return kArm;
    case 3:
    case 0x14c: return "32-bit x86";
    case 40: return "32-bit Arm";
    default: return "machine " + std::to_string(machine);
  }
}

// The file's bytes from this address on.
Bytes bytes_at(Bytes file, std::span<const elf::Segment> segments, uint64_t address) {
  for (const elf::Segment& segment : segments) {
    if (segment.type != elf::Segment::kLoaded || address - segment.address >= segment.file_size) continue;
    ByteReader in(file, kDamaged);
    in.take(segment.offset);
    return in.take(segment.file_size).subspan(address - segment.address);
  }
  throw FormatError(kDamaged);
}

std::string string_at(Bytes strings, uint64_t offset) {
  if (offset >= strings.size()) throw FormatError(kDamaged);
  const std::string_view rest = as_text(strings.subspan(offset));
  return std::string(rest.substr(0, rest.find('\0')));
}

void add_search_path(SharedLibrary& library, const std::string& path) {
  std::istringstream folders(path);
  for (std::string folder; std::getline(folders, folder, ':');) {
    for (const std::string_view origin : {"$ORIGIN", "${ORIGIN}"}) {
      if (folder.starts_with(origin)) library.folders_beside.push_back(folder.substr(origin.size()));
    }
  }
}

void read_dynamic_segment(Bytes file, const elf::Header& header, SharedLibrary& library) {
  std::vector<elf::Segment> segments;
  std::vector<elf::DynamicEntry> entries;
  for (uint64_t index = 0; index < header.segment_count; ++index) {
    const auto segment = read_record<elf::Segment>(file, header.segments_offset + index * header.segment_size);
    segments.push_back(segment);
    for (uint64_t offset = 0; segment.type == elf::Segment::kDynamic && offset < segment.file_size;
         offset += sizeof(elf::DynamicEntry)) {
      entries.push_back(read_record<elf::DynamicEntry>(file, segment.offset + offset));
    }
  }
  Bytes strings;
  for (const elf::DynamicEntry& entry : entries) {
    if (entry.tag == elf::DynamicEntry::kStrings) strings = bytes_at(file, segments, entry.value);
  }
  for (const elf::DynamicEntry& entry : entries) {
    const bool is_search_path =
        entry.tag == elf::DynamicEntry::kSearchPath || entry.tag == elf::DynamicEntry::kOldSearchPath;
    if (entry.tag == elf::DynamicEntry::kNeeded) library.needed.push_back(string_at(strings, entry.value));
    if (is_search_path) add_search_path(library, string_at(strings, entry.value));
  }
}

std::optional<SharedLibrary> read_elf_library(Bytes file) {
  // The type and the machine lie at the same place in a 32-bit file.
  const auto header = read_record<elf::Header>(file, 0);
  if (header.type != elf::Header::kSharedObject) return std::nullopt;
  SharedLibrary library{"Linux", processor_name(header.machine)};
  if (header.word_size == elf::Header::k64Bits) read_dynamic_segment(file, header, library);
  return library;
}

}  // namespace

std::optional<SharedLibrary> read_shared_library(Bytes file) {
  try {
    if (as_text(file).starts_with(elf::kMagic)) return read_elf_library(file);
    if (const std::optional<uint64_t> offset = pe::header_offset(file)) {
      const auto header = read_record<pe::Header>(file, *offset);
      if ((header.characteristics & pe::Header::kLibrary) == 0) return std::nullopt;
      return SharedLibrary{"Windows", processor_name(header.machine)};
    }
    if (!as_text(file).starts_with(mach_o::kMagic)) return std::nullopt;
    const auto header = read_record<mach_o::Header>(file, 0);
    if (header.type != mach_o::Header::kLibrary && header.type != mach_o::Header::kBundle) return std::nullopt;
    return SharedLibrary{"macOS", processor_name(header.processor)};
  } catch (const FormatError&) {
    return std::nullopt;
  }
}

std::string own_processor() {
#if defined(__aarch64__)
  return kArm;
#else
  return kX86;
#endif
}

}  // namespace clause::bytecode
