// vm/data/float_text.h: floats to and from text, in Erlang's notations.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

namespace clause {

struct FloatFormat {
  enum class Notation : uint8_t { scientific, decimals, shortest };

  Notation notation = Notation::scientific;
  int64_t precision = 20;  // digits after the point
  bool compact = false;    // with `decimals`: drop trailing zeros
};

using FloatText = std::array<char, 255>;

// The text, within `space`; empty if it does not fit or the precision makes no sense.
std::string_view format_float(FloatText& space, double value, FloatFormat format);

// The length of the float at the front of the text, or zero. As in OTP, a comma may stand for the point.
size_t float_text_size(std::string_view text);

// Gives nothing unless the whole text is a float that is not too large.
std::optional<double> float_from_text(std::string_view text);

}  // namespace clause
