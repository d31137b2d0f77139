// vm/erlang_ports/traffic.h: the bytes that ports have moved, for statistics(io).
//
// Threads: any.
#pragma once

namespace clause {

class Port;

// With the port's lock held, as it closes.
void keep_traffic_of(Port& port);

}  // namespace clause
