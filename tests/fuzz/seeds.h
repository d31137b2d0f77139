// tests/fuzz/seeds.h: the sound inputs from which each target's mutations start. Any thread.
#pragma once

#include <map>
#include <string>
#include <vector>

namespace clause::fuzz {

using Inputs = std::vector<std::string>;

// By the target's name.
std::map<std::string, Inputs> make_seeds();

}  // namespace clause::fuzz
