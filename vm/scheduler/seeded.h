// vm/scheduler/seeded.h: repeatable runs, in which every choice of the one scheduler follows from a seed.
//
// Threads: the seed is set before any thread starts. A token may be dropped on any thread.
#pragma once

#include <cstdint>
#include <memory>

namespace clause {

struct SeededRun {
  uint64_t seed = 0;
  // Whether a port may yet wake a process, so that the clock must not jump.
  bool (*has_open_ports)() = nullptr;
  // Called when nothing can ever happen again. It must end the VM, or wake a process that will.
  void (*deadlocked)() = nullptr;
};

// Also stops the clock. The VM must then run one scheduler, and only interpret.
void seed_run(const SeededRun& run);

inline constinit bool run_is_seeded = false;

// A call that another thread answers. In a seeded run the destructor waits for the answer, so that it always comes at
// the same point; a call that takes too long is left to finish when it will. In other runs this does nothing.
class OutsideCall {
public:
  using Token = std::shared_ptr<void>;

  OutsideCall();
  OutsideCall(const OutsideCall&) = delete;
  OutsideCall& operator=(const OutsideCall&) = delete;
  ~OutsideCall();

  // For the other thread to drop once it has answered.
  Token take_token() { return std::move(token_); }

private:
  enum class Progress : uint8_t { awaited, late, answered };

  Token token_;
  std::shared_ptr<Progress> progress_;
};

}  // namespace clause
