// vm/nif/halting.h: what NIF libraries may ask of the VM's end.
//
// Threads: the one that halts the VM.
#pragma once

namespace clause::nif {

// Calls each library's callback for the halt, and waits for the calls of those libraries that have asked for that.
void halt_libraries();

}  // namespace clause::nif
