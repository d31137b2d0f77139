// tests/unit/bytecode/lowering_test.cpp: code that no compiler writes. The rest is in tests/commands/lowering_test.py.
#include <catch2/catch.hpp>
#include <string>

#include "bytecode/byte_stream.h"
#include "bytecode/module_image.h"

namespace clause::bytecode {
namespace {

using namespace std::string_literals;

std::string word(size_t value) {
  ByteWriter out;
  out.big_endian(value, 4);
  return std::string(as_text(out.bytes()));
}

std::string chunk(const std::string& name, const std::string& contents) {
  return name + word(contents.size()) + contents + std::string((4 - contents.size() % 4) % 4, '\0');
}

// A module whose one function, m:m/0, has this body after its entry, which is label 2.
std::string beam_with(const std::string& body) {
  const std::string header = word(0) + word(153) + word(4) + word(1);
  const std::string code = "\x01\x10\x02\x12\x12\x00\x01\x20"s + body + "\x03";
  const std::string chunks = chunk("AtU8", word(1) + "\1m") + chunk("Code", word(header.size()) + header + code) +
                             chunk("StrT", "") + chunk("ImpT", word(0)) + chunk("ExpT", word(0));
  return "FOR1" + word(4 + chunks.size()) + "BEAM" + chunks;
}

}  // namespace

TEST_CASE("a loop that pushes handlers is refused, however little each turn emits") {
  const std::string allocate = "\x0c\x10\x00"s, label_3 = "\x01\x30", push_handler = "\x68\x04\x35", jump = "\x3d\x35";
  std::string no_effect;
  for (int count = 0; count < 20000; ++count) no_effect += "\x10\x00\x00"s;  // test_heap 0, 0
  CHECK_NOTHROW(lower_beam(as_bytes(beam_with(allocate + label_3 + no_effect + jump))));
  CHECK_THROWS_WITH(lower_beam(as_bytes(beam_with(allocate + label_3 + push_handler + no_effect + jump))),
                    "m/0: the .beam file is damaged");
}

}  // namespace clause::bytecode
