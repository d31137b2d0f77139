// vm/process/process_count.h: how many processes there are, and whether there may be another. context/process_hooks.h
// declares the functions that read the count.
//
// Threads: only schedulers count.
#pragma once

#include <cstddef>

namespace clause {

void start_counting_processes(size_t most);

// Gives false if the limit has been reached.
bool count_new_process();
void count_ended_process();

}  // namespace clause
