// vm/socket/socket_options.h: the options of inet:setopts/2 and inet:getopts/2.
//
// Threads: under the lock of the socket's port.
#pragma once

#include "ports/socket/socket.h"
#include "vm/memory/heap.h"

namespace clause {

// Returns 0 or an errno. If any option is not valid, that is EINVAL and none is applied.
int set_socket_options(ports::Socket& socket, Term options);

// Whether some socket would take this option.
bool is_socket_option(Term option);

// A list of the options that this socket has, or none() if a name is not valid.
Term get_socket_options(Heap& heap, const ports::Socket& socket, Term names);

}  // namespace clause
