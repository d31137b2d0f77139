// vm/support/executable_memory.h: a range for native code, in which nothing is writable where it is executable.
//
// Linux and Windows map the same pages twice. macOS maps them once, and each thread sees them as one or the other.
// Threads: any.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

namespace clause {

struct ExecutableMemory {
  uint8_t* writable;
  const uint8_t* executable;

  // Called once. Gives nothing if the system has no such memory.
  static std::optional<ExecutableMemory> reserve(size_t bytes);

  // Before a part is first used. Gives false if there is no memory for it.
  bool commit(size_t offset, size_t bytes) const;
};

// Code is written only while one of these exists, and its thread runs no native code meanwhile. They do not nest.
class WritingCode {
public:
  WritingCode();
  WritingCode(const WritingCode&) = delete;
  WritingCode& operator=(const WritingCode&) = delete;
  ~WritingCode();
};

// Makes every processor see what has been written. It takes the address that the code runs at.
void flush_code(const void* executable, size_t bytes);

}  // namespace clause
