// tools/clause/pack/project_settings.h: fills in a program's Project from mix.exs or rebar.config.
// Failures throw std::runtime_error.
#pragma once

#include "tools/clause/pack/program.h"

namespace clause::pack {

// The module that holds a mix project's configuration.
inline constexpr const char* kMixSettings = "clause_mix_settings";

// Only Mix can read a mix project, so this runs it, on the given OTP. `elixir` is the command.
void read_mix_settings(Program& program, const fs::path& elixir, const Otp& otp, Storage& storage);
void read_rebar3_settings(Program& program, Storage& storage);

}  // namespace clause::pack
