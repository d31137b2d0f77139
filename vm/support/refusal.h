// vm/support/refusal.h: how a request that can never be met costs one process, and not the VM.
//
// Code deep inside a builtin has no way to return an error, so it throws a Refusal, which ends the running process.
// `new` and the standard containers are never refused. What can be is a large allocation for a term (in a heap, a
// binary, a message or a table), a container from vm/memory/refusable.h, and a very long walk over a term; and only
// within a RefusalScope that allows it.
// Threads: each has its own scopes.
#pragma once

#include <cstddef>
#include <cstdint>
#include <new>
#include <string>
#include <utility>

namespace clause {

// Less than this is paid for in reductions, and never refused.
inline constexpr size_t kLargeAllocationBytes = 4096;

class Refusal final : public std::bad_alloc {
public:
  // Says what the process did, as in "it asked for 900M".
  explicit Refusal(std::string reason) : reason_(std::move(reason)) {}
  static Refusal of_memory(size_t bytes);
  const char* what() const noexcept override { return reason_.c_str(); }

private:
  std::string reason_;
};

enum class Refusals : uint8_t { forbidden, allowed };

class RefusalScope {
public:
  explicit RefusalScope(Refusals refusals) : outer_(std::exchange(claimed_, refusals == Refusals::allowed ? 0 : -1)) {}
  RefusalScope(const RefusalScope&) = delete;
  RefusalScope& operator=(const RefusalScope&) = delete;
  ~RefusalScope() { claimed_ = outer_; }

  static bool allows_refusals() { return claimed_ >= 0 && (veto_ == nullptr || *veto_ == nullptr); }
  // From now on, this thread also forbids refusals whenever that word is not null.
  static void forbid_while_set(const void* const* word) { veto_ = word; }
  // Adds to the bytes asked for within a scope that allows refusals, and gives what they were before.
  static size_t add_claim(size_t bytes);

private:
  static inline constinit thread_local int64_t claimed_ = -1;
  static inline constinit thread_local const void* const* veto_ = nullptr;
  int64_t outer_;
};

// Rounded, and written as --max-memory takes it.
std::string in_megabytes(size_t bytes);

}  // namespace clause
