// tools/clause/pack/build_choice.h: finds the build that is meant, among those of a rebar3, mix or Gleam project.
#pragma once

#include "tools/clause/support/files.h"

namespace clause::pack {

// From a project's root or its build folder, to the folder of one build; empty if there is none. That is the one named
// by MIX_ENV or REBAR_PROFILE; else the first of prod, default and dev that no source file is newer than; else the
// most recent.
fs::path choose_build(const fs::path& folder);

// Empty if the build does not lie in a project.
fs::path project_of(const fs::path& build);

void warn_if_stale(const fs::path& build);

}  // namespace clause::pack
