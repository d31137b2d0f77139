// tools/clause/pack/executable.cpp: cuts an ELF file after its last segment.
#include "tools/clause/pack/executable.h"

#include <elf.h>

#include <algorithm>
#include <cstring>

#include "bytecode/shared_library.h"

namespace clause::pack {

namespace {

constexpr const char* kDamaged = "the clause-vm beside this program is not a sound executable";

}  // namespace

std::vector<uint8_t> loadable_part(bytecode::Bytes executable) {
  if (!bytecode::as_text(executable).starts_with(ELFMAG)) throw bytecode::FormatError(kDamaged);
  auto header = bytecode::read_record<Elf64_Ehdr>(executable, 0, kDamaged);
  uint64_t end = sizeof header;
  for (uint64_t i = 0; i < header.e_phnum; ++i) {
    const auto segment =
        bytecode::read_record<Elf64_Phdr>(executable, header.e_phoff + i * header.e_phentsize, kDamaged);
    end = std::max(end, segment.p_offset + segment.p_filesz);
  }
  const bytecode::Bytes kept = bytecode::ByteReader(executable, kDamaged).take(end);
  std::vector<uint8_t> result(kept.begin(), kept.end());
  header.e_shoff = 0;
  header.e_shnum = 0;
  header.e_shstrndx = SHN_UNDEF;
  std::memcpy(result.data(), &header, sizeof header);
  return result;
}

}  // namespace clause::pack
