// ports/exit_delay.h: work that closed ports leave behind, and that the end of the program waits for.
//
// Threads: any thread may make or drop a delay.
#pragma once

#include <chrono>
#include <cstdint>
#include <optional>

namespace clause::ports {

// The program does not end while one of these exists.
class ExitDelay {
public:
  enum class Cause : uint8_t { queued_output, dying_child };

  explicit ExitDelay(Cause cause);
  ExitDelay(const ExitDelay&) = delete;
  ExitDelay& operator=(const ExitDelay&) = delete;
  ~ExitDelay();

  // Waits until no delay of this cause is left, though no longer than `patience` if that is given.
  static void wait_out(Cause cause, std::optional<std::chrono::milliseconds> patience = std::nullopt);

private:
  Cause cause_;
};

}  // namespace clause::ports
