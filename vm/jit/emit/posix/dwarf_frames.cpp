// vm/jit/emit/posix/dwarf_frames.cpp: writes a table in the format of .eh_frame: one common entry and one range.
#include "vm/jit/emit/posix/dwarf_frames.h"

#include <algorithm>

// NOLINTNEXTLINE(bugprone-reserved-identifier,readability-identifier-naming): the unwinder's, which has no header
extern "C" void __register_frame(void* range);

namespace clause::jit {
namespace {

constexpr uint8_t kDefineFrame = 0x0c, kSavedAt = 0x80;  // DW_CFA_def_cfa, DW_CFA_offset

struct [[gnu::packed]] UnwindTable {
  uint32_t common_size = offsetof(UnwindTable, range_size) - sizeof common_size;
  uint32_t common_mark = 0;
  uint8_t format[4] = {1, 0, 1, 0x78};  // version 1, no augmentation, code in bytes, the stack in words going down
  uint8_t return_address = 0;
  uint8_t instructions[35] = {};  // zero does nothing
  uint32_t range_size = offsetof(UnwindTable, end_mark) - offsetof(UnwindTable, distance_to_common);
  uint32_t distance_to_common = offsetof(UnwindTable, distance_to_common);
  const void* code = nullptr;
  uint64_t code_bytes = 0;
  uint32_t end_mark = 0;
};

}  // namespace

void register_frame(const DwarfFrame& frame, const void* code, size_t bytes) {
  static UnwindTable table;
  table.return_address = frame.return_address;
  table.code = code;
  table.code_bytes = bytes;
  uint8_t* next = table.instructions;
  const auto frame_bytes = static_cast<uint8_t>(frame.words * sizeof(void*));  // under 128, and so one byte
  next = std::ranges::copy(std::initializer_list<uint8_t>{kDefineFrame, frame.stack_pointer, frame_bytes}, next).out;
  for (size_t index = 0; index < frame.saved.size(); ++index) {
    *next++ = kSavedAt | frame.saved[index];
    *next++ = static_cast<uint8_t>(index + 1);
  }
  __register_frame(reinterpret_cast<uint8_t*>(&table) + offsetof(UnwindTable, range_size));
}

}  // namespace clause::jit
