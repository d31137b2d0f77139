// vm/erlang_ports/signal_target.h: ports as the target of links, monitors, exit signals and messages.
//
// Threads: the main thread.
#pragma once

namespace clause {

// Called once, before any port is opened.
void install_port_signal_target();

}  // namespace clause
