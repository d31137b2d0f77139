// vm/script/script.h: makes a program of something that `clause pack` has not seen, and the library of OTP that is
// installed with clause-vm.
//
// Threads: the main one, before there is any other. What is returned lasts as long as the VM.
// Failures throw std::runtime_error.
#pragma once

#include <optional>

#include "vm/code/library.h"

namespace clause {

// False for a .cbc file, sound or not.
bool is_script(const std::string& path, bytecode::Bytes contents);

// Erlang source, an Elixir script, an escript or a .beam file. Returns nothing once errors in it have been reported.
std::optional<Program> open_script(const std::string& path, bytecode::Bytes contents);

// What to lay over a .cbc file that relies on modules which the VM no longer has itself, or null.
const bytecode::Archive* modules_for_older_file(const bytecode::Archive& archive);

// A program whose main/1 is that of a module of stdlib/.
Program open_own_program(std::string_view module);

}  // namespace clause
