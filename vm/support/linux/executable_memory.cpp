// vm/support/linux/executable_memory.cpp: two mappings of anonymous memory, which unlike a file's need no descriptor
// and can be named for perf.
#include "vm/support/executable_memory.h"

#include <linux/membarrier.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "ports/unique_descriptor.h"

namespace clause {
namespace {

// A processor predicts a branch best if its target is near, and native code calls the VM's own all the time.
void* reserve_near_program(size_t bytes) {
  constexpr size_t kRoomForMalloc = size_t{1} << 29;
  return mmap(static_cast<char*>(sbrk(0)) + kRoomForMalloc, bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}

}  // namespace

std::optional<ExecutableMemory> ExecutableMemory::reserve(size_t bytes) {
  void* writable = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  void* const place = reserve_near_program(bytes);
  if (writable == MAP_FAILED || place == MAP_FAILED) return std::nullopt;
  // From a size of zero, it maps the same pages again.
  void* executable = mremap(writable, 0, bytes, MREMAP_MAYMOVE | MREMAP_FIXED, place);
  if (executable == MAP_FAILED) {
    // qemu-user has no such mremap().
    munmap(writable, bytes);
    const ports::UniqueDescriptor file(memfd_create("clause-code", MFD_CLOEXEC));
    if (!file || ftruncate(file.get(), static_cast<off_t>(bytes)) != 0) return std::nullopt;
    writable = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file.get(), 0);
    executable = mmap(place, bytes, PROT_READ, MAP_SHARED | MAP_FIXED, file.get(), 0);
  }
  if (writable == MAP_FAILED || executable == MAP_FAILED || mprotect(executable, bytes, PROT_READ | PROT_EXEC) != 0) {
    return std::nullopt;
  }
  return ExecutableMemory{static_cast<uint8_t*>(writable), static_cast<const uint8_t*>(executable)};
}

bool ExecutableMemory::commit(size_t /*offset*/, size_t /*bytes*/) const { return true; }

WritingCode::WritingCode() = default;
WritingCode::~WritingCode() = default;

// x86 keeps its caches of instructions in step by itself. On Arm, other processors must also drop what they have
// fetched ahead.
void flush_code([[maybe_unused]] const void* executable, [[maybe_unused]] size_t bytes) {
#if defined(__aarch64__)
  auto* const start = static_cast<char*>(const_cast<void*>(executable));
  __builtin___clear_cache(start, start + bytes);
  static const bool kCanAsk = syscall(SYS_membarrier, MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED_SYNC_CORE, 0, 0) == 0;
  if (kCanAsk) syscall(SYS_membarrier, MEMBARRIER_CMD_PRIVATE_EXPEDITED_SYNC_CORE, 0, 0);
#endif
}

}  // namespace clause
