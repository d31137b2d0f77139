// bytecode/external_tags.h: the bytes that start each term in the external term format.
#pragma once

#include <cstddef>
#include <cstdint>

namespace clause {

inline constexpr uint8_t kExternalVersion = 131;
inline constexpr size_t kFloatTextBytes = 31;

enum class ExternalTag : uint8_t {
  record = 67,
  new_float = 70,
  bit_binary = 77,
  compressed = 80,
  cached_atom = 82,  // only between nodes
  new_pid = 88,
  new_port = 89,
  newer_reference = 90,
  small_integer = 97,
  integer = 98,
  float_text = 99,
  atom = 100,
  reference = 101,
  port = 102,
  pid = 103,
  small_tuple = 104,
  large_tuple = 105,
  nil = 106,
  string = 107,
  list = 108,
  binary = 109,
  small_big = 110,
  large_big = 111,
  new_fun = 112,
  export_fun = 113,
  new_reference = 114,
  small_atom = 115,
  map = 116,
  atom_utf8 = 118,
  small_atom_utf8 = 119,
  v4_port = 120,
};

}  // namespace clause
