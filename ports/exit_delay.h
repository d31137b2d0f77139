// ports/exit_delay.h: lets the end of the program wait for the output that closed ports still have to write.
//
// Threads: any thread may make or drop a delay.
#pragma once

namespace clause::ports {

class ExitDelay {
public:
  ExitDelay();
  ExitDelay(const ExitDelay&) = delete;
  ExitDelay& operator=(const ExitDelay&) = delete;
  ~ExitDelay();

  // Waits until no delay is left.
  static void wait_out();
};

}  // namespace clause::ports
