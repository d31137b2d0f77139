// tests/fuzz/code_targets.cpp: the targets for .beam and .cbc files. Each goes as far as the VM does before it runs a
// function.
#include <algorithm>
#include <cstring>

#include "bytecode/archive.h"
#include "bytecode/archive_layout.h"
#include "bytecode/beam/beam_file.h"
#include "bytecode/disassembler.h"
#include "tests/fuzz/promises.h"
#include "tests/fuzz/targets.h"
#include "vm/code/constant_check.h"
#include "vm/code/module.h"
#include "vm/code/routine.h"
#include "vm/memory/literals.h"

namespace clause::fuzz {
namespace {

using bytecode::Bytes;
namespace layout = bytecode::layout;

void read_image(Bytes bytes) {
  const bytecode::ModuleImage image(bytes);
  check_constants(image);
  bytecode::disassemble_module(image);
  external_term(image.attributes);
  external_term(image.compile_info);
  Module module(bytes, {});
  for (const Function& function : module.functions) {
    require(!Routine(function).steps.empty(), "a function has an instruction");
  }
  for (const Term literal : module.take_literals()) {
    if (!literal.is_immediate()) free_literal(words_of_literal(literal));
  }
}

void read_archive(Bytes bytes) {
  using bytecode::Section;
  const bytecode::Archive archive(bytecode::Archive::attached_to(bytes).value_or(bytes));
  for (const std::string_view name : archive.names(Section::properties)) archive.property(name);
  for (const bytecode::Application& application : archive.applications()) archive.find_application(application.name);
  for (const std::string_view path : archive.names(Section::files)) {
    require(archive.find_file(path).has_value(), "a listed file is found");
    const size_t slash = path.rfind('/');
    if (slash == std::string_view::npos || slash == 0) continue;
    const std::string_view folder = path.substr(0, slash);
    const std::string_view name = path.substr(slash + 1);  // Empty in the entry of an empty folder.
    require(archive.is_folder(folder), "a file's folder is found");
    require(name.empty() || std::ranges::count(archive.list_folder(folder), name) != 0, "a folder lists its files");
  }
  for (const std::string_view name : archive.module_names()) {
    archive.application_of(name);
    archive.find_beam(name);
    require(archive.has_module(name), "a listed module is found");
    read_image(archive.find_module(name).value_or(Bytes()));
  }
}

// Makes an archive's checksums right for whatever it holds, as far as its records lie inside it.
class Resealer {
public:
  explicit Resealer(Bytes archive) : bytes_(archive.begin(), archive.end()) {}

  std::vector<uint8_t> run() {
    const auto header = read<layout::Header>(layout::kSignature.size());
    const size_t end = layout::kFirstSection + header.section_count * sizeof(layout::SectionRecord);
    if (!holds(end, sizeof(uint64_t))) return bytes_;
    for (size_t offset = layout::kFirstSection; offset < end; offset += sizeof(layout::SectionRecord)) {
      const auto section = read<layout::SectionRecord>(offset);
      for (size_t entry = 0; entry < std::min(section.entry_count, kMostEntries); ++entry) {
        seal<layout::EntryRecord>(section.offset + entry * sizeof(layout::EntryRecord));
      }
      seal<layout::SectionRecord>(offset);
    }
    write(end, layout::checksum(Bytes(bytes_).first(end)));
    return bytes_;
  }

private:
  static constexpr uint32_t kMostEntries = 32;

  bool holds(uint64_t offset, uint64_t size) const { return offset <= bytes_.size() && size <= bytes_.size() - offset; }

  template <class Record>
  Record read(uint64_t offset) const {
    Record record{};
    if (holds(offset, sizeof record)) std::memcpy(&record, &bytes_[offset], sizeof record);
    return record;
  }

  template <class Record>
  void write(uint64_t offset, Record record) {
    if (holds(offset, sizeof record)) std::memcpy(&bytes_[offset], &record, sizeof record);
  }

  template <class Record>
  void seal(uint64_t offset) {
    auto record = read<Record>(offset);
    if (!holds(record.offset, record.size)) return;
    record.checksum = layout::checksum(Bytes(bytes_).subspan(record.offset, record.size));
    write(offset, record);
  }

  std::vector<uint8_t> bytes_;
};

}  // namespace

bool beam(Bytes input) {
  std::vector<uint8_t> image;
  try {
    // Half of the inputs get counters for coverage.
    bytecode::Coverage coverage{.mode = input.size() / 4 % 2 == 0 ? bytecode::CoverageMode::none
                                                                  : bytecode::CoverageMode::function};
    image = lower_and_check(input, &coverage);
  } catch (const bytecode::FormatError&) {
    return false;
  }
  read_image(image);  // What has been accepted must never be refused later, when all that the VM can do is halt.
  try {
    return bytecode::BeamFile(input).otp_release() > 0;
  } catch (const bytecode::FormatError&) {
    return false;
  }
}

bool cbc(Bytes input) {
  try {
    if (bytecode::Archive::has_signature(input)) {
      read_archive(Resealer(input).run());
    } else {
      read_image(input);
    }
    return true;
  } catch (const bytecode::FormatError&) {
    return false;
  }
}

}  // namespace clause::fuzz
