// ports/registry.h: reading the registry of Windows.
//
// Threads: the blocking pool.
#pragma once

#include <cstdint>
#include <string>
#include <variant>
#include <vector>

namespace clause::ports {

struct RegistryKey {
  struct Text {
    std::string utf8;
  };
  struct Bytes {
    std::string contents;
  };
  struct Value {
    std::string name;  // Empty for the key's default.
    std::variant<uint32_t, Text, Bytes> data;
  };

  std::vector<std::string> sub_keys;
  std::vector<Value> values;
};

// The root is named in full, as in hkey_local_machine. Gives 0 or an errno, which is ENOTSUP on any other system.
int read_registry_key(const std::string& root, const std::string& path, RegistryKey& key);

}  // namespace clause::ports
