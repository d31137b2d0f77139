// vm/observe/state_report.h: a listing of every process and port, with what each waits for, on standard error.
//
// Threads: any. Each process describes itself between two time slices, and the last one prints.
#pragma once

#include <functional>
#include <string>

namespace clause {

class Process;

// Returns at once. `then` is called, on any thread, when the text has been handed to the output queue.
void report_state(std::string heading, std::function<void()> then = nullptr);

// The pid, with the registered name if there is one.
std::string process_title(Process& process);

}  // namespace clause
