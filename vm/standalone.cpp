// vm/standalone.cpp: looks for a trailer at the end of the running executable.
#include "vm/standalone.h"

#include <fcntl.h>
#include <sys/auxv.h>
#include <unistd.h>

#include <cstdlib>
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

std::vector<std::string> flags_in_environment() {
  const char* flags = std::getenv("CLAUSE_FLAGS");
  if (flags == nullptr) return {};
  std::istringstream words(flags);
  return {std::istream_iterator<std::string>(words), std::istream_iterator<std::string>()};
}

}  // namespace

std::vector<std::string> with_attached_program(std::vector<std::string> arguments) {
  // The path that was given to exec. Unlike /proc/self/exe, it is there in an empty chroot.
  const auto* path = reinterpret_cast<const char*>(getauxval(AT_EXECFN));
  if (path == nullptr || !ends_with_signature(path)) return arguments;
  std::vector<std::string> words = flags_in_environment();
  if (!words.empty() || path[0] == '-') words.emplace_back("--");
  words.emplace_back(path);
  words.insert(words.end(), arguments.begin(), arguments.end());
  return words;
}

}  // namespace clause
