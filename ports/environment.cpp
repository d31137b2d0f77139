// ports/environment.cpp: the program's copy of its environment.
//
// Threads: any; one mutex guards the copy.
#include "ports/environment.h"

#include <algorithm>
#include <mutex>

#include "ports/this_program.h"

namespace clause::ports {
namespace {

using Entries = std::vector<std::string>;

std::mutex entries_mutex;

Entries& entries() {
  static auto* const instance = new Entries(system::own_variables());
  return *instance;
}

bool defines(std::string_view entry, std::string_view name) {
  return entry.size() > name.size() && entry[name.size()] == '=' &&
         system::is_same_variable_name(entry.substr(0, name.size()), name);
}

void apply(const EnvironmentEdit& edit, Entries& target) {
  std::erase_if(target, [&](const std::string& entry) { return defines(entry, edit.name); });
  if (edit.value) target.push_back(edit.name + '=' + *edit.value);
}

}  // namespace

std::optional<std::string> environment_variable(std::string_view name) {
  const std::lock_guard lock(entries_mutex);
  for (const std::string& entry : entries()) {
    if (defines(entry, name)) return entry.substr(name.size() + 1);
  }
  return std::nullopt;
}

void edit_environment(const EnvironmentEdit& edit) {
  const std::lock_guard lock(entries_mutex);
  apply(edit, entries());
}

std::vector<std::string> environment_entries(std::span<const EnvironmentEdit> edits) {
  std::unique_lock lock(entries_mutex);
  Entries edited = entries();
  lock.unlock();
  for (const EnvironmentEdit& edit : edits) apply(edit, edited);
  return edited;
}

}  // namespace clause::ports
