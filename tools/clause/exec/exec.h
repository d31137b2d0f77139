// tools/clause/exec/exec.h: `clause exec`, which runs a command with Clause's erl in place of OTP's. Main thread only.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace clause::exec {

struct Options {
  std::string otp;
  std::optional<uint64_t> seed;
  uint64_t seeds = 0;
  std::vector<std::string> command;
};

// Becomes the command. With `seeds` it runs the command once for each instead, and gives the status of the first run
// that fails, or zero. Throws std::runtime_error.
int run_exec(const Options& options);

}  // namespace clause::exec
