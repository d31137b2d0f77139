// vm/distribution/remote_signals.h: gives the processes of this node their way to the others.
//
// Threads: any.
#pragma once

namespace clause::distribution {

// Makes other_nodes() (vm/process/other_nodes.h) lead to the connections.
void install_remote_signals();

}  // namespace clause::distribution
