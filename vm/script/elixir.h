// vm/script/elixir.h: recognises Elixir scripts, and finds the installed Elixir.
//
// Threads: the main one, before there is any other.
#pragma once

#include <filesystem>
#include <string_view>

namespace clause {

// By its name, by its #! line, or by having a #! line and nothing that an Erlang script needs.
bool is_elixir_script(const std::filesystem::path& path, std::string_view contents);

// The folder that holds the applications elixir, logger and the rest: one in ERL_LIBS, or that of the `elixir` on PATH.
// Empty if there is none.
std::filesystem::path find_elixir_libraries();

}  // namespace clause
