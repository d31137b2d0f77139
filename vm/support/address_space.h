// vm/support/address_space.h: ranges of addresses that cost no memory until they are touched. Any thread.
#pragma once

#include <atomic>
#include <cstddef>

namespace clause {

// Zeroed, readable and writable, and kept for the life of the VM. See out_of_memory() if the system refuses.
void* reserve_address_space(size_t bytes);

// For a range so large that Windows could not promise memory for all of it. It is used from its start onwards.
class GrowingRange {
public:
  explicit GrowingRange(size_t bytes);

  void* start() const { return start_; }
  // Must come before the bytes below this offset are touched. It covers a word more, for reads that overshoot.
  void use_up_to(size_t end);

private:
  void* const start_;
  const size_t bytes_;
  std::atomic<size_t> committed_{0};
};

// The lesser of ulimit -v and ulimit -d, in bytes; SIZE_MAX if there is neither.
size_t address_limit();

// How many elements a table may reserve: as many as wanted, unless the address space is limited and they would take
// more than that percentage of it.
size_t affordable_count(size_t wanted, size_t element_bytes, size_t percent);

// Gives the whole pages within a range back to the system; they read as zero afterwards, unless this gives false.
bool discard_pages(void* start, size_t bytes);

// The same for a range whose contents no longer matter.
void release_pages(void* start, size_t bytes);

// Throws a Refusal if that is allowed. Otherwise ends the VM, with one line on standard error.
[[noreturn]] void out_of_memory(size_t bytes);

// malloc that never gives null.
void* allocate_bytes(size_t bytes);

}  // namespace clause
