// bytecode/instruction_info.h: the instruction table as data, for code that treats all instructions alike. Any thread.
#pragma once

#include <array>
#include <cstddef>
#include <string_view>

#include "bytecode/instruction_set.h"

namespace clause::bytecode {

struct InstructionInfo {
  static constexpr size_t kMostRoles = 8;

  std::string_view name;  // empty if no instruction has this code
  Flow flow = Flow::continues;
  uint8_t fixed_count = 0;     // operands that are always there
  uint8_t repeated_count = 0;  // operands in each repetition after those
  std::array<Role, kMostRoles> roles{};

  constexpr Role role_of(size_t position) const {
    return roles[position < fixed_count ? position : fixed_count + (position - fixed_count) % repeated_count];
  }

  constexpr bool accepts_count(size_t count) const {
    return count == fixed_count ||
           (count > fixed_count && repeated_count != 0 && (count - fixed_count) % repeated_count == 0);
  }
};

const InstructionInfo& info_of(Opcode opcode);

}  // namespace clause::bytecode
