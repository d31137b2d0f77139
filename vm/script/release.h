// vm/script/release.h: does for a packed service what a release's start script would, before the VM boots.
// docs/format.md describes the properties that say what that is.
//
// Threads: the main one, before there is any other. Failures throw std::runtime_error.
#pragma once

#include <string>
#include <vector>

#include "bytecode/archive.h"

namespace clause {

struct ReleaseStart {
  std::string erl_args;  // as in vm.args
  std::vector<std::string> plain_arguments;
  const bytecode::Archive* settings = nullptr;  // files made for this start, to lay over the program's
  std::vector<std::string> node_flags;          // a mix release's name and cookie
  bool is_remote_command = false;               // the plain arguments are a command to the running service
  bool is_elixir = false;
};

// Also sets the release's environment variables.
ReleaseStart prepare_release(const bytecode::Archive& archive, std::vector<std::string> arguments);

}  // namespace clause
