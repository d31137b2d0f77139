// vm/observe/frame_text.h: the functions on a process's stack, in words.
//
// Threads: the scheduler that holds the process, which must not be executing.
#pragma once

#include <string>
#include <vector>

namespace clause {

class Process;

struct FrameText {
  std::string function;  // module:name/arity
  std::string place;     // file:line, or empty
};

// The current function first.
std::vector<FrameText> describe_frames(Process& process, size_t depth);
std::string describe_initial_call(const Process& process);

}  // namespace clause
