// vm/launch/otp_commands.h: OTP's commands, which clause-vm stands in for when it is started under one of their names.
// Each is erl with certain flags. Any thread.
#pragma once

#include <optional>

#include "vm/launch/erl_words.h"

namespace clause {

// What erl is to be given. Nothing if there is no command of that name. Throws std::runtime_error.
std::optional<Words> words_of_command(std::string_view name, const Words& arguments);

// Whether the command serves other VMs, and so must not take the flags that variables hold for them.
inline bool is_background_command(std::string_view name) { return name == "heart" || name == "epmd"; }

}  // namespace clause
