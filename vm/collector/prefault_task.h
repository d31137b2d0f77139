// vm/collector/prefault_task.h: has an idle scheduler take the page faults of a nursery that has just grown.
//
// Threads: any scheduler.
#pragma once

namespace clause {

// Whether it is worth asking for a block with MappingUse::prefaulted.
bool has_scheduler_for_prefaulting();
// Does nothing unless such a block has pages that were never touched.
void start_prefaulting();

}  // namespace clause
