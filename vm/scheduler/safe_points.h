// vm/scheduler/safe_points.h: the schedulers' side of epochs.h.
//
// Threads: each scheduler, with its own index.
#pragma once

#include <cstddef>

namespace clause {

void create_epochs(size_t schedulers);

// Also runs the retired actions that no scheduler holds up any more, and ends a rest.
void pass_safe_point(size_t scheduler);

// A resting scheduler holds up nothing. It must not sleep while has_ripe_actions().
void begin_rest(size_t scheduler);
bool has_ripe_actions();

}  // namespace clause
