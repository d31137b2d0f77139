// ports/exit_delay.cpp: counts the delays.
//
// Threads: any.
#include "ports/exit_delay.h"

#include <atomic>

namespace clause::ports {
namespace {

std::atomic<int> delays{0};

}  // namespace

ExitDelay::ExitDelay() { ++delays; }

ExitDelay::~ExitDelay() {
  if (--delays == 0) delays.notify_all();
}

void ExitDelay::wait_out() {
  for (int count = delays.load(); count != 0; count = delays.load()) delays.wait(count);
}

}  // namespace clause::ports
