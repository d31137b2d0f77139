// vm/nif/account.h: the memory that libraries have allocated during one process's calls, and not yet freed. The memory
// limit holds the process to account for it.
//
// Threads: any.
#pragma once

#include <atomic>
#include <cstddef>

namespace clause {
class Process;
}

namespace clause::nif {

// Lives until its holders have let go and all of its memory is freed. A holder counts as one byte.
class Account {
public:
  size_t bytes() const { return bytes_.load(std::memory_order_relaxed); }
  void retain(size_t bytes = 1) { bytes_.fetch_add(bytes, std::memory_order_relaxed); }
  void release(size_t bytes = 1) {
    if (bytes_.fetch_sub(bytes, std::memory_order_acq_rel) == bytes) delete this;
  }

private:
  std::atomic<size_t> bytes_{1};
};

// The process holds it. For the thread that is running that process.
Account& account_of(Process& process);

}  // namespace clause::nif
