// vm/launch/remote_commands.h: a packed service's commands that go to its running node, such as `stop` and `rpc`.
//
// Threads: the main one, before there is any other. Failures throw std::runtime_error.
#pragma once

#include "vm/launch/erl_command.h"

namespace clause {

// erl's words for a hidden node that gives the command, which is the first of the arguments. `service` is what the
// service itself starts with, and says how to reach it.
Words words_of_remote_command(const ErlCommand& service, const Words& arguments, bool is_elixir);

}  // namespace clause
