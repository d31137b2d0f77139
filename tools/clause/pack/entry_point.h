// tools/clause/pack/entry_point.h: decides which function starts the program.
//
// clause-vm always calls a main/1 the way escript does. Elixir and Gleam programs start in other ways, so they get a
// generated main/1 that hands over to clause_launcher, which is packed with them.
#pragma once

#include "tools/clause/pack/library.h"
#include "tools/clause/pack/program.h"

namespace clause::pack {

inline constexpr const char* kLauncher = "clause_launcher";

// Returns the module whose main/1 is to be called, after adding to the program whatever that takes. `requested` may be
// empty, and so is the result for a service. Throws std::runtime_error if there is no entry point, or no way to choose
// one.
std::string prepare_entry_point(Program& program, Library& library, const std::string& requested, Storage& storage);

// The same for a packed library, whose main/1 is the given function of the launcher.
std::string prepare_library_entry_point(Package& package, const char* function, Storage& storage);

}  // namespace clause::pack
