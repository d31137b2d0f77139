// vm/observe/profiler.h: samples the Erlang stacks of running processes, and writes them in the folded format.
//
// Threads: started before any process runs. Each scheduler takes its own samples, and the halting thread writes them.
#pragma once

#include <string>

namespace clause {

// Throws std::system_error if the file cannot be made.
void start_profiler(const std::string& path);

}  // namespace clause
