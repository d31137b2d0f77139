// ports/environment.h: the environment variables that the program sees and that its children inherit.
//
// Threads: any. This is a copy, made at first use, because the C library's cannot be changed while threads read it.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace clause::ports {

struct EnvironmentEdit {
  std::string name;
  std::optional<std::string> value;  // Nothing removes the variable.
};

std::optional<std::string> environment_variable(std::string_view name);
void edit_environment(const EnvironmentEdit& edit);

// Every variable as NAME=VALUE, as it would be after the edits.
std::vector<std::string> environment_entries(std::span<const EnvironmentEdit> edits = {});

}  // namespace clause::ports
