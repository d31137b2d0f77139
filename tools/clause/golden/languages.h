// tools/clause/golden/languages.h: what differs for cases in Elixir and Gleam.
//
// Threads: no shared state.
#pragma once

#include "tools/clause/golden/cases.h"

namespace clause::golden {

// The command that the case's language needs on PATH, or nothing.
std::string tool_of(const Case& test);

// Makes a project around a Gleam case, for `gleam build`, and returns its folder.
std::string make_gleam_project(const Case& test, const std::string& folder);
// The words that run the built project on OTP.
std::vector<std::string> gleam_on_otp(const Case& test, const std::string& project);

}  // namespace clause::golden
