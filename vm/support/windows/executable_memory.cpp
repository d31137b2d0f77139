// vm/support/windows/executable_memory.cpp: two views of one section, whose pages are committed as they are needed.
#include "vm/support/executable_memory.h"

#include <windows.h>

namespace clause {

std::optional<ExecutableMemory> ExecutableMemory::reserve(size_t bytes) {
  const HANDLE section = CreateFileMappingW(INVALID_HANDLE_VALUE, nullptr, PAGE_EXECUTE_READWRITE | SEC_RESERVE,
                                            static_cast<DWORD>(bytes >> 32), static_cast<DWORD>(bytes), nullptr);
  if (section == nullptr) return std::nullopt;
  void* writable = MapViewOfFile(section, FILE_MAP_WRITE, 0, 0, bytes);
  const void* executable = MapViewOfFile(section, FILE_MAP_READ | FILE_MAP_EXECUTE, 0, 0, bytes);
  CloseHandle(section);
  if (writable == nullptr || executable == nullptr) return std::nullopt;
  return ExecutableMemory{static_cast<uint8_t*>(writable), static_cast<const uint8_t*>(executable)};
}

bool ExecutableMemory::commit(size_t offset, size_t bytes) const {
  return VirtualAlloc(writable + offset, bytes, MEM_COMMIT, PAGE_READWRITE) != nullptr &&
         VirtualAlloc(const_cast<uint8_t*>(executable + offset), bytes, MEM_COMMIT, PAGE_EXECUTE_READ) != nullptr;
}

WritingCode::WritingCode() = default;
WritingCode::~WritingCode() = default;

void flush_code(const void* executable, size_t bytes) { FlushInstructionCache(GetCurrentProcess(), executable, bytes); }

}  // namespace clause
