// bytecode/bytes.h: a view of bytes, and the error for bytes that are not what they should be. Any thread.
#pragma once

#include <cstdint>
#include <span>
#include <stdexcept>
#include <string_view>

namespace clause::bytecode {

using Bytes = std::span<const uint8_t>;

// A damaged, foreign or unsupported file. The message is one line, fit to show to the user.
class FormatError : public std::runtime_error {
public:
  using std::runtime_error::runtime_error;
};

inline Bytes as_bytes(std::string_view text) { return {reinterpret_cast<const uint8_t*>(text.data()), text.size()}; }
inline std::string_view as_text(Bytes bytes) { return {reinterpret_cast<const char*>(bytes.data()), bytes.size()}; }

}  // namespace clause::bytecode
