// ports/expected_input.h: lets a scheduler that has nothing to do look for the answer to what it last wrote. Finding it
// there saves the hand-over from the I/O thread, which still waits for it as usual.
//
// Threads: any, each for its own writes. Neither function blocks, and the caller holds no port's lock.
#pragma once

namespace clause::ports {

// Wakes the port if anything has come.
void read_expected_input();
void forget_expected_input();

}  // namespace clause::ports
