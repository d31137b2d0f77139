// ports/trickle.h: notices when input keeps coming in small pieces that get no answer.
//
// Waking for each such piece costs far more than handling it, and nobody is waiting for it. So where the user has
// chosen to save processor time, with erl's +sbwt none, schedulers let a few pieces gather.
//
// Threads: any. A count that is lost in a race does no harm.
#pragma once

#include <atomic>
#include <cstddef>

#include "ports/polite_spin.h"

namespace clause::ports {

class Trickle {
public:
  static void note_read(size_t bytes) {
    if (PoliteSpin::is_allowed) return;
    if (bytes > kLargestPiece) return end();
    if (!is_under_way()) pieces_.store(pieces_.load(std::memory_order_relaxed) + 1, std::memory_order_relaxed);
  }

  // For every write by a port to its pipe or socket.
  static void end() {
    if (pieces_.load(std::memory_order_relaxed) != 0) pieces_.store(0, std::memory_order_relaxed);
  }

  // True once for each further piece, so that a trickle which has stopped delays nothing else.
  static bool is_worth_gathering() {
    if (!is_under_way()) return false;
    pieces_.store(kLeastPieces - 1, std::memory_order_relaxed);
    return true;
  }

private:
  static bool is_under_way() { return pieces_.load(std::memory_order_relaxed) >= kLeastPieces; }

  static constexpr size_t kLargestPiece = 8192;
  static constexpr int kLeastPieces = 32;

  static inline constinit std::atomic<int> pieces_{0};
};

}  // namespace clause::ports
