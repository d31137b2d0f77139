// ports/helper_process.h: does a piece of work in a copy of this process. Main thread, before there is any other.
//
// Windows cannot copy a process. It starts the same command line again, and the first call that it comes to there does
// the work. So a run may have only one helper, and what comes before it must bear being done twice.
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

namespace clause::ports {

// The work writes its result to the descriptor that it is given, and then exits or becomes another program; what it
// prints goes to standard error. Returns the result, or nothing if the work failed, and has then said why.
// Throws std::runtime_error if the process cannot be started, or is killed.
std::vector<uint8_t> run_in_helper_process(const std::function<void(int result)>& work);

}  // namespace clause::ports
