// bytecode/shared_library.cpp: reads an ELF file's header and dynamic segment.
#include "bytecode/shared_library.h"

#include <elf.h>

#include <sstream>

namespace clause::bytecode {
namespace {

constexpr const char* kDamaged = "the library is damaged";

std::string processor_name(uint16_t machine) {
  switch (machine) {
    case EM_X86_64: return "x86-64";
    case EM_AARCH64: return "AArch64";
    case EM_386: return "32-bit x86";
    case EM_ARM: return "32-bit Arm";
    default: return "ELF machine " + std::to_string(machine);
  }
}

// The file's bytes from this address on.
Bytes bytes_at(Bytes file, std::span<const Elf64_Phdr> segments, uint64_t address) {
  for (const Elf64_Phdr& segment : segments) {
    if (segment.p_type != PT_LOAD || address - segment.p_vaddr >= segment.p_filesz) continue;
    ByteReader in(file, kDamaged);
    in.take(segment.p_offset);
    return in.take(segment.p_filesz).subspan(address - segment.p_vaddr);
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

void read_dynamic_segment(Bytes file, const Elf64_Ehdr& header, SharedLibrary& library) {
  std::vector<Elf64_Phdr> segments;
  std::vector<Elf64_Dyn> entries;
  for (uint64_t index = 0; index < header.e_phnum; ++index) {
    const auto segment = read_record<Elf64_Phdr>(file, header.e_phoff + index * header.e_phentsize, kDamaged);
    segments.push_back(segment);
    for (uint64_t offset = 0; segment.p_type == PT_DYNAMIC && offset < segment.p_filesz; offset += sizeof(Elf64_Dyn)) {
      entries.push_back(read_record<Elf64_Dyn>(file, segment.p_offset + offset, kDamaged));
    }
  }
  Bytes strings;
  for (const Elf64_Dyn& entry : entries) {
    if (entry.d_tag == DT_STRTAB) strings = bytes_at(file, segments, entry.d_un.d_ptr);
  }
  for (const Elf64_Dyn& entry : entries) {
    const bool is_search_path = entry.d_tag == DT_RUNPATH || entry.d_tag == DT_RPATH;
    if (entry.d_tag == DT_NEEDED) library.needed.push_back(string_at(strings, entry.d_un.d_val));
    if (is_search_path) add_search_path(library, string_at(strings, entry.d_un.d_val));
  }
}

}  // namespace

std::optional<SharedLibrary> read_shared_library(Bytes file) {
  if (!as_text(file).starts_with(ELFMAG)) return std::nullopt;
  try {
    // The type and the machine lie at the same place in a 32-bit file.
    const auto header = read_record<Elf64_Ehdr>(file, 0, kDamaged);
    if (header.e_type != ET_DYN) return std::nullopt;
    SharedLibrary library{processor_name(header.e_machine)};
    if (header.e_ident[EI_CLASS] == ELFCLASS64) read_dynamic_segment(file, header, library);
    return library;
  } catch (const FormatError&) {
    return std::nullopt;
  }
}

std::string own_processor() {
#if defined(__aarch64__)
  return processor_name(EM_AARCH64);
#else
  return processor_name(EM_X86_64);
#endif
}

}  // namespace clause::bytecode
