// ports/exit_delay.cpp: counts the delays of each cause.
#include "ports/exit_delay.h"

#include <array>
#include <condition_variable>
#include <mutex>

namespace clause::ports {
namespace {

struct Delays {
  std::mutex mutex;
  std::condition_variable ended;
  std::array<size_t, 2> counts{};

  size_t& count(ExitDelay::Cause cause) { return counts[static_cast<size_t>(cause)]; }
};

Delays& delays() {
  static auto* const instance = new Delays;  // Never destroyed: the I/O thread outlives static destructors.
  return *instance;
}

}  // namespace

ExitDelay::ExitDelay(Cause cause) : cause_(cause) {
  const std::lock_guard lock(delays().mutex);
  ++delays().count(cause_);
}

ExitDelay::~ExitDelay() {
  const std::lock_guard lock(delays().mutex);
  if (--delays().count(cause_) == 0) delays().ended.notify_all();
}

void ExitDelay::wait_out(Cause cause, std::optional<std::chrono::milliseconds> patience) {
  std::unique_lock lock(delays().mutex);
  const auto none_left = [cause] { return delays().count(cause) == 0; };
  if (patience) {
    delays().ended.wait_for(lock, *patience, none_left);
  } else {
    delays().ended.wait(lock, none_left);
  }
}

}  // namespace clause::ports
