// tests/unit/bytecode/bytecode_test.cpp: the container, the encoding, the verifier and the literal scanner.
// Lowering is tested on real compiler output, by tests/commands/lowering_test.py.
#include <catch2/catch.hpp>
#include <cstring>
#include <random>

#include "bytecode/archive_layout.h"
#include "bytecode/archive_writer.h"
#include "bytecode/disassembler.h"
#include "bytecode/external_term.h"
#include "bytecode/function_encoding.h"
#include "bytecode/literal_text.h"
#include "bytecode/module_builder.h"

namespace clause::bytecode {
namespace {

using Names = std::vector<std::string_view>;
using Code = std::initializer_list<std::pair<Opcode, std::initializer_list<Operand>>>;

constexpr Operand kX0{OperandKind::x};
constexpr Operand number(int64_t value) { return {OperandKind::number, 0, value}; }
constexpr Operand label(int64_t value) { return {OperandKind::label, 0, value}; }

std::vector<uint8_t> sample_archive() {
  ArchiveWriter writer;
  writer.set_property("main", "tool");
  writer.add_module("tool", as_bytes("first"));
  writer.add_module("helper", as_bytes("second"), "kit");
  writer.add_application({"kit", "lib/kit-1"});
  writer.add_application({"base", "lib/base"});
  for (const char* path : {"lib/kit-1/priv/a/b", "lib/kit-1/priv/a.txt", "lib/kit-1/priv/a/c", "lib/kit-10/x"}) {
    writer.add_file(path, {as_bytes(path), true});
  }
  return writer.finish();
}

void read_everything(Bytes bytes) {
  const Archive archive(bytes);
  archive.main_module();
  archive.applications();
  for (const std::string_view name : archive.module_names()) archive.find_module(name);
  for (const std::string_view path : archive.names(Section::files)) archive.find_file(path);
}

std::vector<uint8_t> module_with(Code code) {
  ModuleBuilder module;
  module.append_atom("sample");
  module.import("erlang", "hd", 1);
  module.literal(encode_float(0));
  FunctionBody body{.slot_count = 1};
  for (const auto& [opcode, operands] : code) {
    body.instructions.push_back(
        {opcode, static_cast<uint32_t>(body.operands.size()), static_cast<uint32_t>(operands.size())});
    body.operands.insert(body.operands.end(), operands);
  }
  module.add_function(0, 0, FunctionHead::kExported, body);
  return module.finish();
}

void verify_code(Code code) { ModuleImage(module_with(code)).decode_function(0); }

}  // namespace

TEST_CASE("an archive gives back what was put in") {
  std::vector<uint8_t> bytes = sample_archive();
  const std::string_view shebang = GENERATE("", "#!/usr/bin/env clause-vm\n");
  bytes.insert(bytes.begin(), shebang.begin(), shebang.end());
  const Archive archive(bytes);
  CHECK(archive.main_module() == "tool");
  CHECK(archive.otp_release().empty());
  CHECK(archive.module_names() == Names{"helper", "tool"});
  CHECK(as_text(archive.find_module("helper").value()) == "second");
  CHECK_FALSE(archive.find_module("help"));
  CHECK_FALSE(archive.find_beam("tool"));
  CHECK(archive.application_of("helper").value().folder == "lib/kit-1");
  CHECK_FALSE(archive.application_of("tool"));
  CHECK(archive.list_folder("") == Names{"lib"});
  CHECK(archive.list_folder("lib/kit-1/priv") == Names{"a.txt", "a"});
  CHECK(archive.is_folder("lib/kit-1"));
  CHECK_FALSE(archive.is_folder("lib/kit"));
  CHECK_FALSE(archive.is_folder("lib/kit-10/x"));
  CHECK(archive.find_file("lib/kit-10/x").value().executable);
}

TEST_CASE("every truncation and every changed byte of an archive is noticed") {
  std::vector<uint8_t> bytes = sample_archive();
  read_everything(bytes);
  for (size_t i = 0; i < bytes.size(); ++i) {
    CAPTURE(i);
    CHECK_THROWS_AS(read_everything(Bytes(bytes).first(i)), FormatError);
    bytes[i] ^= 0x10;
    CHECK_THROWS_AS(read_everything(bytes), FormatError);
    bytes[i] ^= 0x10;
  }
}

TEST_CASE("an index that is out of order is damaged, even with the right checksums") {
  std::vector<uint8_t> bytes = sample_archive();
  const size_t record = layout::kFirstSection + static_cast<size_t>(Section::modules) * sizeof(layout::SectionRecord);
  const size_t header_size = layout::kFirstSection + kSectionCount * sizeof(layout::SectionRecord);
  layout::SectionRecord modules{};
  std::memcpy(&modules, &bytes[record], sizeof modules);
  bytes[as_text(bytes).find("helper")] = 'z';
  modules.checksum = layout::checksum(Bytes(bytes).subspan(modules.offset, modules.size));
  std::memcpy(&bytes[record], &modules, sizeof modules);
  const uint64_t checksum = layout::checksum(Bytes(bytes).first(header_size));
  std::memcpy(&bytes[header_size], &checksum, sizeof checksum);
  const Archive archive(bytes);
  CHECK_NOTHROW(archive.has_module("tool"));
  CHECK_THROWS_AS(archive.module_names(), FormatError);
}

TEST_CASE("an archive is found at the end of an executable") {
  const std::vector<uint8_t> archive = sample_archive();
  ByteWriter executable;
  executable.append(as_bytes("machine code, and more of it"));
  CHECK_FALSE(Archive::attached_to(executable.bytes()));
  executable.append(archive);
  executable.append(ArchiveWriter::trailer(archive.size()));
  CHECK(as_text(Archive::attached_to(executable.bytes()).value()) == as_text(archive));
}

TEST_CASE("integer operands survive encoding up to their limits") {
  const int64_t value = GENERATE(as<int64_t>(), 0, -1, 7, 8, -9, 1 << 20, kIntegerLimit - 1, -kIntegerLimit);
  ByteWriter out;
  encode_operand(out, Role::Source, {OperandKind::integer, 0, value});
  ByteReader in(out.bytes(), "short");
  CHECK(decode_operand(in, Role::Source).value == value);
  CHECK(in.at_end());
}

TEST_CASE("the verifier refuses each kind of malformed function") {
  const auto refuses = [](Opcode opcode, std::initializer_list<Operand> operands) {
    CHECK_THROWS_AS(verify_code({{opcode, operands}, {Opcode::Return, {}}}), FormatError);
  };
  verify_code({{Opcode::Guard, {label(1), number(0), kX0, {OperandKind::y}}}, {Opcode::Return, {}}});
  CHECK_THROWS_AS(verify_code({{Opcode::Move, {kX0, kX0}}}), FormatError);
  refuses(Opcode::Jump, {label(2)});
  refuses(Opcode::Move, {kX0, {OperandKind::nil}});
  refuses(Opcode::Move, {kX0, {OperandKind::y, 0, 1}});
  refuses(Opcode::Move, {kX0, {OperandKind::x, 0, kRegisterCount}});
  refuses(Opcode::Move, {{OperandKind::x, 1, 0}, kX0});
  refuses(Opcode::Move, {{OperandKind::literal, 0, 1}, kX0});
  refuses(Opcode::Call, {number(1)});
  refuses(Opcode::Guard, {label(1), number(0), kX0});
  refuses(Opcode::IsType, {label(1), kX0, number(17)});
  refuses(Opcode::UpdateTuple, {kX0, number(2), kX0, number(2), kX0});
  refuses(Opcode::MatchString, {label(1), kX0, {OperandKind::literal}});
  refuses(Opcode::MatchValue, {label(1), kX0, number(4), number(16)});
}

TEST_CASE("a damaged image is refused, or else is safe to walk") {
  const std::vector<uint8_t> sound =
      module_with({{Opcode::SelectValue, {label(1), kX0, {OperandKind::literal}, label(2)}},
                   {Opcode::Guard, {{}, number(0), kX0, {OperandKind::y}}},
                   {Opcode::TailCall, {number(0)}}});
  std::mt19937 random(1);
  int refused = 0;
  for (int round = 0; round < 20000; ++round) {
    std::vector<uint8_t> bytes = sound;
    for (int i = 0; i <= round % 3; ++i) bytes[random() % bytes.size()] = static_cast<uint8_t>(random());
    try {
      disassemble_module(ModuleImage(bytes));
    } catch (const FormatError&) {
      ++refused;
    }
  }
  CHECK(refused > 10000);
}

TEST_CASE("big integers are converted from two's complement") {
  const auto text = [](std::vector<uint8_t> digits) { return literal_text(encode_big_integer(digits)); };
  CHECK(text({0x00, 0x80, 0, 0, 0, 0, 0, 0, 1}) == "16#8000000000000001");
  CHECK(text({0x80, 0, 0, 0, 0, 0, 0, 0}) == "-16#8000000000000000");
  CHECK(text({0xff, 0, 0, 0, 0, 0, 0, 0, 0}) == "-16#010000000000000000");
  CHECK(text({0xfe, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff}) == "-16#010000000000000001");
}

TEST_CASE("the atoms inside a literal join the module's atoms, as UTF-8") {
  // {[é | ok]}, with é in Latin-1.
  const std::vector<uint8_t> literal{131, 104, 1, 108, 0, 0, 0, 1, 100, 0, 1, 0xe9, 119, 2, 'o', 'k'};
  ModuleBuilder module;
  module.append_atom("ok");
  module.literal(literal);
  const std::vector<uint8_t> bytes = module.finish();
  CHECK(ModuleImage(bytes).atoms == Names{"ok", "é"});
  CHECK(literal_text(literal) == "{['é'|ok]}");
  CHECK_THROWS_AS(literal_text(Bytes(literal).first(12)), FormatError);
}

}  // namespace clause::bytecode
