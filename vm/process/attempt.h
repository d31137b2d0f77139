// vm/process/attempt.h: where a refusal (vm/support/refusal.h), or any other C++ exception, ends one process.
//
// Threads: the scheduler that is running the process.
#pragma once

#include <exception>
#include <string_view>

#include "vm/support/refusal.h"
#include "vm/term/term.h"

namespace clause {

class Process;

// Each says why on standard error. The exit reason is `killed`. The second is for any thread.
void kill_for(Process& process, std::string_view reason);
void kill_for(Term pid, std::string_view reason);

// Gives false if the action was cut short and the process killed. Its heap and stack are then only good for freeing.
template <class Action>
bool attempt(Process& process, Action action) {
  try {
    const RefusalScope scope(Refusals::allowed);
    action();
    return true;
  } catch (const std::exception& error) {
    kill_for(process, error.what());
    return false;
  }
}

// Has a process killed from any thread, as exit(Pid, kill) does.
void send_kill(Term pid);

}  // namespace clause
