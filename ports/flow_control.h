// ports/flow_control.h: the rules that keep a port from flooding anyone: busy limits, active modes, the task budget.
//
// Threads: plain values.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>

namespace clause::ports {

struct BusyLimits {
  size_t low = 4096;
  size_t high = 8192;

  static constexpr BusyLimits disabled() {
    return {std::numeric_limits<size_t>::max(), std::numeric_limits<size_t>::max()};
  }

  // A port turns busy at the high limit, and stays so until it is under the low one.
  constexpr bool is_busy(size_t queued, bool was_busy) const {
    return queued >= (was_busy ? std::min(low, high) : high);
  }
};

// How many more data messages the owner has asked for.
class ActiveMode {
public:
  enum class Kind : uint8_t { passive, always, once, counted };
  static constexpr int kMinimumCount = -32768;
  static constexpr int kMaximumCount = 32767;

  Kind kind() const { return kind_; }
  int count() const { return count_; }
  bool wants_data() const { return kind_ != Kind::passive; }

  // A count adds to the one in force. Returns false, changing nothing, if the sum is too large.
  bool set(Kind kind, int count = 0) {
    const int total = kind == Kind::counted ? count_ + count : 0;
    if (total > kMaximumCount) return false;
    kind_ = kind;
    count_ = total;
    if (kind == Kind::counted && total <= 0) run_out();
    return true;
  }

  void count_message() {
    if (kind_ == Kind::once) kind_ = Kind::passive;
    if (kind_ == Kind::counted && --count_ == 0) run_out();
  }

  // True once for each time that a count has run out, of which the owner is told.
  bool take_passive_notice() {
    if (notices_ == 0) return false;
    --notices_;
    return true;
  }

private:
  void run_out() {
    kind_ = Kind::passive;
    count_ = 0;
    ++notices_;
  }

  Kind kind_ = Kind::always;
  int count_ = 0;
  int notices_ = 0;
};

// What one run of a port's task may still deliver.
class TaskBudget {
public:
  static constexpr int64_t kReductions = 4000;
  static constexpr int64_t kPerMessage = 100;
  static constexpr size_t kBytesPerReduction = 64;

  bool exhausted() const { return left_ <= 0; }
  void charge_message(size_t bytes) { left_ -= kPerMessage + static_cast<int64_t>(bytes / kBytesPerReduction); }

private:
  int64_t left_ = kReductions;
};

}  // namespace clause::ports
