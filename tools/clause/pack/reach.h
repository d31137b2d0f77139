// tools/clause/pack/reach.h: follows a program's own code, function by function, to the calls that leave it.
//
// A module that reached code names by an atom counts as reached in all its exports, but for Elixir's macros.
#pragma once

#include "bytecode/module_image.h"
#include "tools/clause/pack/program.h"

namespace clause::pack {

struct Call {
  std::string_view module, function;
  uint32_t arity;

  auto operator<=>(const Call&) const = default;
  std::string name() const {
    return std::string(module).append(":").append(function).append("/").append(std::to_string(arity));
  }
};

// By the module that makes them. Every module that is reached has an entry.
using Calls = std::map<std::string_view, std::set<Call>>;

// The function's index.
std::optional<uint32_t> find_export(const bytecode::ModuleImage& image, std::string_view name, uint32_t arity);

// From the given modules, and from those that the program's settings name. OTP's and Elixir's code is not entered.
Calls calls_reached(const Program& program, const std::vector<std::string>& first_modules);

}  // namespace clause::pack
