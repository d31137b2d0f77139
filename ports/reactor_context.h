// ports/reactor_context.h: the reactor as the systems' watches see it.
//
// Threads: any, after start_reactor() has succeeded.
#pragma once

#include <asio/io_context.hpp>

#include "ports/reactor.h"

namespace clause::ports {

asio::io_context& reactor_context();

}  // namespace clause::ports
