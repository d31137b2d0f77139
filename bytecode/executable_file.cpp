// bytecode/executable_file.cpp: follows the headers of PE and Mach-O files.
#include "bytecode/executable_file.h"

#include <algorithm>
#include <array>

namespace clause::bytecode {

std::optional<uint64_t> pe::header_offset(Bytes file) {
  constexpr uint64_t kPointerOffset = 0x3c;
  if (!as_text(file).starts_with("MZ") || file.size() < kPointerOffset + sizeof(uint32_t)) return std::nullopt;
  const uint64_t offset = read_record<uint32_t>(file, kPointerOffset);
  const bool is_pe = as_text(file).substr(std::min<uint64_t>(offset, file.size())).starts_with({"PE\0\0", 4});
  return is_pe ? std::optional(offset) : std::nullopt;
}

std::vector<uint64_t> mach_o::find_commands(Bytes file, uint32_t kind) {
  std::vector<uint64_t> offsets;
  uint64_t offset = sizeof(Header);
  for (uint32_t left = read_record<Header>(file, 0).command_count; left > 0; --left) {
    const auto [found, size] = read_record<std::array<uint32_t, 2>>(file, offset);
    if (found == kind) offsets.push_back(offset);
    offset += std::max<uint64_t>(size, sizeof found + sizeof size);
  }
  return offsets;
}

Bytes without_signature(Bytes executable) {
  uint64_t start = 0;
  if (const std::optional<uint64_t> header = pe::header_offset(executable)) {
    constexpr uint64_t kCertificatesEntry = 144;  // in the optional header of a 64-bit file
    start = read_record<uint32_t>(executable, *header + sizeof(pe::Header) + kCertificatesEntry);
  } else if (as_text(executable).starts_with(mach_o::kMagic)) {
    for (const uint64_t command : mach_o::find_commands(executable, mach_o::SignatureCommand::kKind)) {
      start = read_record<mach_o::SignatureCommand>(executable, command).offset;
    }
  }
  return start != 0 && start <= executable.size() ? executable.first(start) : executable;
}

}  // namespace clause::bytecode
