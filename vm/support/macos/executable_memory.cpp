// vm/support/macos/executable_memory.cpp: one MAP_JIT mapping, which a thread makes writable for itself alone.
#include "vm/support/executable_memory.h"

#include <pthread.h>
#include <sys/mman.h>

extern "C" void sys_icache_invalidate(void* start, size_t bytes);  // zig has no <libkern/OSCacheControl.h>

namespace clause {

std::optional<ExecutableMemory> ExecutableMemory::reserve(size_t bytes) {
  void* start = mmap(nullptr, bytes, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS | MAP_JIT, -1, 0);
  if (start == MAP_FAILED) return std::nullopt;
  return ExecutableMemory{static_cast<uint8_t*>(start), static_cast<const uint8_t*>(start)};
}

bool ExecutableMemory::commit(size_t /*offset*/, size_t /*bytes*/) const { return true; }

WritingCode::WritingCode() { pthread_jit_write_protect_np(0); }
WritingCode::~WritingCode() { pthread_jit_write_protect_np(1); }

void flush_code(const void* executable, size_t bytes) { sys_icache_invalidate(const_cast<void*>(executable), bytes); }

}  // namespace clause
