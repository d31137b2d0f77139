// vm/script/helper_process.h: does a piece of work in a copy of this process. Main thread, before there is any other.
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

namespace clause {

// The work writes its result to the descriptor that it is given, and then exits or executes another program; what it
// prints goes to standard error. Returns the result, or nothing if the work failed, and has then said why.
// Throws std::runtime_error if the process cannot be started, or is killed.
std::vector<uint8_t> run_in_helper_process(const std::function<void(int result)>& work);

}  // namespace clause
