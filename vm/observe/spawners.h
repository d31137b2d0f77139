// vm/observe/spawners.h: ends a flood of processes, none of which holds much.
//
// Threads: any scheduler.
#pragma once

namespace clause {

// Kills the process that started most of the younger half, with all its descendants. If none stands out, as when each
// new process starts the next, kills that half.
void end_spawning();

}  // namespace clause
