// vm/process/time_monitors.h: monitor(time_offset, clock_service).
//
// Threads: the one that is running the process.
#pragma once

#include "vm/process/relations.h"

namespace clause {

// Gives the reference. Such a monitor stays after it has fired.
Term monitor_time_offset(Process& process, const MonitorOptions& options);

}  // namespace clause
