// ports/portable/registry.cpp: for the systems that have no registry.
#include "ports/registry.h"

#include <cerrno>

namespace clause::ports {

int read_registry_key(const std::string& /*root*/, const std::string& /*path*/, RegistryKey& /*key*/) {
  return ENOTSUP;
}

}  // namespace clause::ports
