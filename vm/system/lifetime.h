// vm/system/lifetime.h: what ports need at the start of the program, and what becomes of them at its end.
//
// Threads: the main thread.
#pragma once

namespace clause {

// Called once by the main thread, before any other thread exists. From then on the program's end, by a halt or by
// SIGINT, SIGTERM or SIGHUP, closes every port and waits for what they have queued.
void start_ports();

}  // namespace clause
