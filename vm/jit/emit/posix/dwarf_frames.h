// vm/jit/emit/posix/dwarf_frames.h: tells the C++ unwinder about the one frame that native code has on its stack.
//
// Threads: called once.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace clause::jit {

// Registers go by their DWARF numbers.
struct DwarfFrame {
  uint8_t stack_pointer;
  uint8_t return_address;
  uint8_t words;                   // from the stack pointer up to the caller's
  std::span<const uint8_t> saved;  // the register in each word, going down from the caller's stack pointer
};

void register_frame(const DwarfFrame& frame, const void* code, size_t bytes);

}  // namespace clause::jit
