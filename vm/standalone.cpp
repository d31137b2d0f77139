// vm/standalone.cpp: looks for a trailer at the end of the running executable.
#include "vm/standalone.h"

#include <fcntl.h>
#include <sys/auxv.h>
#include <unistd.h>

#include <cstdlib>
#include <cstring>

#include "bytecode/archive_layout.h"

namespace clause {
namespace {

bool ends_with_signature(const char* path) {
  constexpr std::string_view kSignature = bytecode::layout::kSignature;
  const int descriptor = open(path, O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) return false;
  char end[kSignature.size()];
  const bool was_read =
      lseek(descriptor, -off_t{sizeof end}, SEEK_END) >= 0 && read(descriptor, end, sizeof end) == sizeof end;
  close(descriptor);
  return was_read && std::string_view(end, sizeof end) == kSignature;
}

std::vector<std::string> flags_in_environment() {
  std::vector<std::string> flags;
  for (const char* rest = std::getenv("CLAUSE_FLAGS"); rest != nullptr && *rest != '\0';
       rest += std::strspn(rest, " ")) {
    const size_t size = std::strcspn(rest, " ");
    if (size != 0) flags.emplace_back(rest, size);
    rest += size;
  }
  return flags;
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
