// vm/standalone.cpp: looks for a trailer at the end of the running executable.
#include "vm/standalone.h"

#include <cstdlib>
#include <filesystem>
#include <iterator>
#include <sstream>

#include "bytecode/archive.h"
#include "ports/mapped_file.h"
#include "ports/this_program.h"

namespace clause {
namespace {

bool has_attached_program(const std::string& path) {
  try {
    return bytecode::Archive::is_attached_to(ports::MappedFile(path).bytes());
  } catch (const std::runtime_error&) {
    return false;
  }
}

// The alias tells which of the executable's names is right, but on Linux an empty chroot has no alias.
std::optional<std::string> path_with_attached_program() {
  std::error_code ignored;
  const std::string own = ports::system::own_executable_alias();
  const bool is_attached = has_attached_program(own);
  if (!is_attached && std::filesystem::exists(own, ignored)) return std::nullopt;
  for (const std::string& path : ports::system::own_executable_names()) {
    if (is_attached ? std::filesystem::equivalent(path, own, ignored) : has_attached_program(path)) return path;
  }
  return is_attached ? std::optional(own) : std::nullopt;
}

std::vector<std::string> flags_in_environment() {
  const char* flags = std::getenv("CLAUSE_FLAGS");
  if (flags == nullptr) return {};
  std::istringstream words(flags);
  return {std::istream_iterator<std::string>(words), std::istream_iterator<std::string>()};
}

}  // namespace

std::vector<std::string> with_attached_program(std::vector<std::string> arguments) {
  const std::optional<std::string> path = path_with_attached_program();
  if (!path) return arguments;
  std::vector<std::string> words = flags_in_environment();
  if (!words.empty() || path->starts_with('-')) words.emplace_back("--");
  words.push_back(*path);
  words.insert(words.end(), arguments.begin(), arguments.end());
  return words;
}

}  // namespace clause
