// tests/unit/bytecode/stored_test.cpp: the files in tests/stored must use all of the format, since they are what holds
// later VMs to it. They are run as golden cases.
#include <catch2/catch.hpp>
#include <cstring>
#include <filesystem>
#include <map>
#include <set>

#include "bytecode/archive.h"
#include "bytecode/archive_layout.h"
#include "bytecode/instruction_info.h"
#include "bytecode/module_image.h"
#include "ports/mapped_file.h"

namespace clause::bytecode {
namespace {

// What the stored files hold between them.
struct Census {
  Census() {
    for (const auto& entry : std::filesystem::directory_iterator(CLAUSE_STORED_FILES)) {
      if (entry.path().extension() == ".cbc") add_archive(ports::MappedFile(entry.path()).bytes());
    }
  }

  void add_archive(Bytes bytes) {
    const Archive archive(bytes);
    layout::Header header{};
    std::memcpy(&header, &bytes[layout::kSignature.size()], sizeof header);
    versions.insert(header.version);
    for (size_t id = 0; id < kSectionCount; ++id) {
      if (!archive.names(static_cast<Section>(id)).empty()) sections.insert(id);
    }
    for (const std::string_view name : archive.module_names()) {
      CHECK(name.starts_with("stored"));  // and so is ours, not OTP's
      add_image(ModuleImage(archive.find_module(name).value()));
    }
  }

  void add_image(const ModuleImage& image) {
    const std::pair<const char*, bool> optional_parts[] = {
        {"lambdas", !image.lambdas.empty()},           {"hints", image.hints.size() > 1},
        {"literals", !image.literals.empty()},         {"records", !image.records.empty()},
        {"on_load", image.on_load != kNoFunction},     {"attributes", !image.attributes.empty()},
        {"compile info", !image.compile_info.empty()}, {"locations", image.location_count() > 1}};
    for (const auto& [part, is_there] : optional_parts) parts[part] |= is_there;
    for (uint32_t index = 0; index < image.functions.size(); ++index) {
      const FunctionBody body = image.decode_function(index);
      for (const Instruction& instruction : body.instructions) add(instruction.opcode, body.operands_of(instruction));
    }
  }

  void add(Opcode opcode, std::span<const Operand> operands) {
    opcodes.insert(opcode);
    if (opcode == Opcode::IsType) type_tests.insert(operands[2].value);
    if (opcode == Opcode::Fail) failures.insert(operands[0].value);
    if (opcode != Opcode::BuildBits) return;
    const InstructionInfo& info = info_of(opcode);
    for (size_t index = info.fixed_count; index < operands.size(); index += info.repeated_count) {
      segments.insert(operands[index].value);
    }
  }

  std::set<size_t> versions, sections, type_tests, failures, segments;
  std::set<Opcode> opcodes;
  std::map<std::string, bool> parts;
};

}  // namespace

TEST_CASE("every version of the format has a stored file") {
  const Census census;
  for (uint32_t version = 1; version <= layout::kVersion; ++version) {
    CAPTURE(version);
    CHECK(census.versions.contains(version));
  }
}

TEST_CASE("every instruction is in a stored file") {
  const Census census;
  for (int code = 0; code <= UINT8_MAX; ++code) {
    const std::string name(info_of(static_cast<Opcode>(code)).name);
    CAPTURE(name);
    if (!name.empty()) CHECK(census.opcodes.contains(static_cast<Opcode>(code)));
  }
  CHECK(census.type_tests.size() == static_cast<size_t>(TypeTest::native_record) + 1);
  CHECK(census.failures.size() == static_cast<size_t>(FailureKind::if_clause) + 1);
  CHECK(census.segments.size() == static_cast<size_t>(SegmentType::utf32) + 1);
}

TEST_CASE("every section, and every part of an image, is in a stored file") {
  const Census census;
  CHECK(census.sections.size() == kSectionCount);
  for (const auto& part : census.parts) {
    CAPTURE(part.first);
    CHECK(part.second);
  }
}

}  // namespace clause::bytecode
