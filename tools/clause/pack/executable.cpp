// tools/clause/pack/executable.cpp: what each format needs for a program to follow the VM. docs/format.md has the
// layout.
#include "tools/clause/pack/executable.h"

#include <algorithm>
#include <cstring>

#include "bytecode/archive_writer.h"
#include "bytecode/elf_layout.h"
#include "bytecode/executable_file.h"
#include "tools/clause/pack/code_signature.h"

namespace clause::pack {

namespace {

using bytecode::Bytes, bytecode::read_record;
using File = std::vector<uint8_t>;
namespace elf = bytecode::elf;
namespace mach_o = bytecode::mach_o;

constexpr const char* kDamaged = "the clause-vm that is to be packed is not a sound executable";

// A signature starts at a multiple of this, and the VM looks for the trailer right before it.
constexpr size_t kSignatureAlignment = 16;

uint64_t rounded_up(uint64_t size, uint64_t unit) { return (size + unit - 1) / unit * unit; }

template <class Record, class Change>
void change_record(File& file, uint64_t offset, Change change) {
  auto record = read_record<Record>(file, offset, kDamaged);
  change(record);
  std::memcpy(file.data() + offset, &record, sizeof record);
}

void attach(File& file, Bytes archive, size_t end_alignment) {
  const std::vector<uint8_t> trailer = bytecode::ArchiveWriter::trailer(archive.size());
  const size_t size = archive.size() + trailer.size();
  file.resize(rounded_up(file.size() + size, end_alignment) - size);
  file.insert(file.end(), archive.begin(), archive.end());
  file.insert(file.end(), trailer.begin(), trailer.end());
}

// Keeps what the kernel loads, and drops the symbols and debugging information after it.
File loadable_part(Bytes vm) {
  const auto header = read_record<elf::Header>(vm, 0, kDamaged);
  uint64_t end = sizeof header;
  for (uint64_t index = 0; index < header.segment_count; ++index) {
    const auto segment = read_record<elf::Segment>(vm, header.segments_offset + index * header.segment_size, kDamaged);
    end = std::max(end, segment.offset + segment.file_size);
  }
  const Bytes kept = bytecode::ByteReader(vm, kDamaged).take(end);
  File file(kept.begin(), kept.end());
  change_record<elf::Header>(file, 0, [](elf::Header& changed) {
    changed.sections_offset = changed.section_count = changed.section_of_names = 0;
  });
  return file;
}

uint64_t find_segment(Bytes file, std::string_view name) {
  for (const uint64_t offset : mach_o::find_commands(file, mach_o::SegmentCommand::kKind)) {
    const auto segment = read_record<mach_o::SegmentCommand>(file, offset, kDamaged);
    if (std::string_view(segment.name, strnlen(segment.name, sizeof segment.name)) == name) return offset;
  }
  throw bytecode::FormatError(kDamaged);
}

// macOS runs nothing unsigned, and allows nothing after the signature. So the program becomes a part of the last
// segment, and of the table of strings that ends it, as Apple's codesign wants no byte there that nothing owns.
void sign_again(File& file, std::string_view name) {
  constexpr uint64_t kPageBytes = 16384;
  const std::vector<uint64_t> signatures = mach_o::find_commands(file, mach_o::SignatureCommand::kKind);
  if (signatures.size() != 1) throw bytecode::FormatError(kDamaged);
  const size_t signature_size = size_of_signature(file.size(), name);
  if (file.size() + signature_size > UINT32_MAX)
    throw bytecode::FormatError("an executable for macOS must be under 4 GB");
  const auto end = static_cast<uint32_t>(file.size());

  for (const uint64_t offset : mach_o::find_commands(file, mach_o::SymbolsCommand::kKind)) {
    change_record<mach_o::SymbolsCommand>(file, offset,
                                          [&](auto& symbols) { symbols.strings_size = end - symbols.strings_offset; });
  }
  change_record<mach_o::SegmentCommand>(file, find_segment(file, "__LINKEDIT"), [&](auto& segment) {
    segment.file_size = end + signature_size - segment.offset;
    segment.memory_size = rounded_up(segment.file_size, kPageBytes);
  });
  change_record<mach_o::SignatureCommand>(file, signatures[0], [&](auto& signature) {
    signature.offset = end;
    signature.data_size = static_cast<uint32_t>(signature_size);
  });
  const auto code = read_record<mach_o::SegmentCommand>(file, find_segment(file, "__TEXT"), kDamaged);
  const std::vector<uint8_t> signature = ad_hoc_signature(file, name, code.file_size);
  file.insert(file.end(), signature.begin(), signature.end());
}

}  // namespace

File standalone_executable(Bytes vm, Bytes archive, std::string_view name) {
  if (bytecode::as_text(vm).starts_with(elf::kMagic)) {
    File file = loadable_part(vm);
    attach(file, archive, 1);
    return file;
  }
  const bool is_mach_o = bytecode::as_text(vm).starts_with(mach_o::kMagic);
  if (!is_mach_o && !bytecode::pe::header_offset(vm)) throw bytecode::FormatError(kDamaged);
  const Bytes kept = bytecode::without_signature(vm);
  if (!is_mach_o && kept.size() != vm.size())
    throw bytecode::FormatError("the VM for Windows is signed; sign the packed executable instead");
  File file(kept.begin(), kept.end());
  attach(file, archive, kSignatureAlignment);
  if (is_mach_o) sign_again(file, name);
  return file;
}

}  // namespace clause::pack
