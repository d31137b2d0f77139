// vm/standalone.cpp: looks for a trailer at the end of the running executable.
#include "vm/standalone.h"

#include <fcntl.h>
#include <sys/auxv.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <filesystem>
#include <iterator>
#include <sstream>

#include "bytecode/archive_layout.h"
#include "ports/unique_descriptor.h"

namespace clause {
namespace {

bool ends_with_signature(const char* path) {
  constexpr std::string_view kSignature = bytecode::layout::kSignature;
  const ports::UniqueDescriptor file(open(path, O_RDONLY | O_CLOEXEC));
  char end[kSignature.size()];
  return file && lseek(file.get(), -off_t{sizeof end}, SEEK_END) >= 0 &&
         read(file.get(), end, sizeof end) == sizeof end && std::string_view(end, sizeof end) == kSignature;
}

bool is_same_file(const char* left, const char* right) {
  std::error_code ignored;
  return std::filesystem::equivalent(left, right, ignored);
}

// The path that was given to exec is that of a script, if a #! line started this executable; the first argument then
// has the executable's. /proc tells which of the two is right, but an empty chroot has no /proc.
const char* path_with_attached_program() {
  constexpr const char* kOwn = "/proc/self/exe";
  const auto* executed = reinterpret_cast<const char*>(getauxval(AT_EXECFN));
  const bool is_attached = ends_with_signature(kOwn);
  if (!is_attached && access(kOwn, F_OK) == 0) return nullptr;
  for (const char* path : {executed, static_cast<const char*>(program_invocation_name)}) {
    if (path != nullptr && (is_attached ? is_same_file(path, kOwn) : ends_with_signature(path))) return path;
  }
  return is_attached ? kOwn : nullptr;
}

std::vector<std::string> flags_in_environment() {
  const char* flags = std::getenv("CLAUSE_FLAGS");
  if (flags == nullptr) return {};
  std::istringstream words(flags);
  return {std::istream_iterator<std::string>(words), std::istream_iterator<std::string>()};
}

}  // namespace

std::vector<std::string> with_attached_program(std::vector<std::string> arguments) {
  const char* path = path_with_attached_program();
  if (path == nullptr) return arguments;
  std::vector<std::string> words = flags_in_environment();
  if (!words.empty() || path[0] == '-') words.emplace_back("--");
  words.emplace_back(path);
  words.insert(words.end(), arguments.begin(), arguments.end());
  return words;
}

}  // namespace clause
