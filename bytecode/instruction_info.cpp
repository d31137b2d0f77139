// bytecode/instruction_info.cpp: expands the instruction table, at compile time.
#include "bytecode/instruction_info.h"

#include <initializer_list>

namespace clause::bytecode {

namespace {

constexpr InstructionInfo describe(std::string_view name, Flow flow, std::initializer_list<Role> roles) {
  InstructionInfo info{.name = name, .flow = flow};
  bool repeating = false;
  for (const Role role : roles) {
    if (role == Role::Repeat) {
      repeating = true;
    } else {
      info.roles[info.fixed_count + info.repeated_count] = role;
      ++(repeating ? info.repeated_count : info.fixed_count);
    }
  }
  return info;
}

constexpr auto kTable = [] {
  using enum Role;
  std::array<InstructionInfo, 256> table{};
#define CLAUSE_DESCRIBE(name, code, flow, ...) table[code] = describe(#name, Flow::flow, {__VA_ARGS__});
  CLAUSE_INSTRUCTIONS(CLAUSE_DESCRIBE)
#undef CLAUSE_DESCRIBE
  return table;
}();

}  // namespace

const InstructionInfo& info_of(Opcode opcode) { return kTable[static_cast<uint8_t>(opcode)]; }

}  // namespace clause::bytecode
