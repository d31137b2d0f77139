// vm/scheduler/binding.h: which processor each scheduler's thread is bound to. By default none is.
//
// Threads: any.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

namespace clause {

// By the scheduler's index. Those beyond the end are not bound, nor is any spare.
using Bindings = std::vector<std::optional<uint32_t>>;

void bind_schedulers(Bindings wanted);
// Without those that the system has refused.
Bindings scheduler_bindings();

// A scheduler's thread calls this as it starts, which may be after it has been given a processor.
void note_scheduler_thread(size_t index);

}  // namespace clause
