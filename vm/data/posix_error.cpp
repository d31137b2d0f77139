// vm/data/posix_error.cpp: the C library's names for errors, in lower case.
#include "vm/data/posix_error.h"

#include <cctype>
#include <cerrno>
#include <cstring>
#include <string>

#include "vm/term/atoms.h"

namespace clause {

Term posix_error(int error) {
  if (error == ENOTSUP) return "enotsup"_atom;  // The C library knows it as EOPNOTSUPP.
  const char* const known = strerrorname_np(error);
  std::string name = known != nullptr ? known : "unknown";
  for (char& letter : name) letter = static_cast<char>(std::tolower(letter));
  return intern(name);
}

}  // namespace clause
