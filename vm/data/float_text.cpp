// vm/data/float_text.cpp: the standard library finds the digits; this file lays them out as OTP does.
#include "vm/data/float_text.h"

#include <algorithm>
#include <bit>
#include <charconv>
#include <cmath>
#include <cstdlib>
#include <string>

#include "vm/data/integers.h"

namespace clause {
namespace {

// From here on, not every integer is a float.
constexpr double kExactLimit = 0x1p53;
constexpr int kMaxScaledDecimals = 18;
constexpr int kDefaultPrecision = 6;

std::string_view up_to(const FloatText& space, const char* end) { return {space.data(), end}; }

std::string_view format_exactly(FloatText& space, double value, std::chars_format notation, int64_t precision) {
  if (precision > std::ssize(space)) return {};
  const auto [end, error] = std::to_chars(space.begin(), space.end(), value, notation, static_cast<int>(precision));
  return error == std::errc() ? up_to(space, end) : std::string_view();
}

// Scales the fraction as a float and rounds halves away from zero, so that 0.15 gives 0.2 although it is a little less.
std::string_view format_scaled(FloatText& space, double value, int decimals) {
  uint64_t scale = 1;
  for (int digit = 0; digit < decimals; ++digit) scale *= 10;
  const double magnitude = std::fabs(value);
  auto whole = static_cast<uint64_t>(magnitude);
  auto fraction =
      static_cast<uint64_t>(std::round((magnitude - static_cast<double>(whole)) * static_cast<double>(scale)));
  if (fraction >= scale) {
    ++whole;
    fraction = 0;
  }
  char* end = space.data();
  if (std::signbit(value)) *end++ = '-';
  end = std::to_chars(end, space.end(), whole).ptr;
  if (decimals == 0) return up_to(space, end);
  // Adding the scale supplies the leading zeros, and a digit for the point to replace.
  char* point = end;
  end = std::to_chars(point, space.end(), scale + fraction).ptr;
  *point = '.';
  return up_to(space, end);
}

std::string_view format_decimals(FloatText& space, double value, int64_t decimals, bool compact) {
  if (decimals < 0) return {};
  std::string_view text = std::fabs(value) > kExactLimit || decimals > kMaxScaledDecimals
                              ? format_exactly(space, value, std::chars_format::fixed, decimals)
                              : format_scaled(space, value, static_cast<int>(decimals));
  if (compact && decimals > 0) {
    while (text.ends_with('0') && !text.ends_with(".0")) text.remove_suffix(1);
  }
  return text;
}

// The fewest digits that give the float back: its magnitude is D.DDD times ten to the exponent.
class ShortestDigits {
public:
  explicit ShortestDigits(double value) {
    if (try_few_digits(std::fabs(value))) return;
    // The text is D, or D.DDD, then an e, a sign, and two or three digits.
    const char* end = std::to_chars(text_.begin(), text_.end(), std::fabs(value), std::chars_format::scientific).ptr;
    const char* mark = end[-4] == 'e' ? end - 4 : end - 5;
    for (const char* digit = mark + 2; digit != end; ++digit) exponent = exponent * 10 + (*digit - '0');
    if (mark[1] == '-') exponent = -exponent;
    const bool has_point = text_[1] == '.';
    if (has_point) text_[1] = text_[0];
    digits = {text_.data() + (has_point ? 1 : 0), mark};
  }

  std::string_view digits;
  int exponent = 0;

private:
  // Most floats that get printed were once decimals of a few digits. No two decimals of up to 15 digits give the same
  // float, so one that gives this float back is the shortest, once its trailing zeros have gone.
  bool try_few_digits(double magnitude) {
    static constexpr auto kPowersOfTen = [] {
      std::array<double, 23> powers{1};  // all are exact
      for (size_t index = 1; index < powers.size(); ++index) powers[index] = powers[index - 1] * 10;
      return powers;
    }();
    if (magnitude < 1e-7 || magnitude >= 1e14) return false;
    const int binary_exponent = static_cast<int>(std::bit_cast<uint64_t>(magnitude) >> 52) - 1022;
    const int decimals = 14 - (binary_exponent * 1233 >> 12);  // 1233 / 4096 is just under log10(2)
    const double scale = kPowersOfTen[static_cast<size_t>(decimals)];
    // NOLINTNEXTLINE(bugprone-incorrect-roundings): only a guess, which the next line checks
    auto number = static_cast<uint64_t>(static_cast<int64_t>(magnitude * scale + 0.5));
    if (static_cast<double>(static_cast<int64_t>(number)) / scale != magnitude) return false;
    exponent = -decimals - 1;
    const auto drop_zeros = [&](uint64_t divisor, int count) __attribute__((always_inline)) {
      if (number % divisor != 0) return;
      number /= divisor;
      exponent += count;
    };
    drop_zeros(100'000'000, 8);
    drop_zeros(10'000, 4);
    drop_zeros(100, 2);
    drop_zeros(10, 1);
    digits = {text_.data(), std::to_chars(text_.begin(), text_.end(), number).ptr};
    exponent += static_cast<int>(digits.size());
    return true;
  }

  std::array<char, 32> text_;
};

// Writes the digits with a point after the first `whole` of them, adding zeros as needed.
char* write_with_point(char* out, std::string_view digits, int whole) {
  const auto count = static_cast<int>(digits.size());
  for (int place = std::min(whole - 1, 0); place < std::max(count, whole + 1); ++place) {
    if (place == whole) *out++ = '.';
    *out++ = place >= 0 && place < count ? digits[place] : '0';
  }
  return out;
}

std::string_view format_shortest(FloatText& space, double value) {
  const ShortestDigits shortest(value);
  char* start = space.data();
  if (std::signbit(value)) *start++ = '-';
  const auto count = static_cast<int>(shortest.digits.size());
  const auto size_with_point = [count](int whole) { return std::max(whole, 1) + 1 + std::max(count - whole, 1); };
  // No plain form is as short as one with three digits of exponent.
  const int exponent_size = (shortest.exponent < 0 ? 2 : 1) + (std::abs(shortest.exponent) < 10 ? 1 : 2);
  const int whole = shortest.exponent + 1;
  if (size_with_point(whole) <= size_with_point(1) + exponent_size && std::fabs(value) < kExactLimit) {
    return up_to(space, write_with_point(start, shortest.digits, whole));
  }
  char* end = write_with_point(start, shortest.digits, 1);
  *end++ = 'e';
  return up_to(space, std::to_chars(end, space.end(), shortest.exponent).ptr);
}

// The end of an optional sign and some digits, or zero if there is no digit.
size_t skip_integer(std::string_view text, size_t position) {
  if (position < text.size() && (text[position] == '-' || text[position] == '+')) ++position;
  const size_t digits = count_digits(text.substr(position), 10);
  return digits == 0 ? 0 : position + digits;
}

}  // namespace

std::string_view format_float(FloatText& space, double value, FloatFormat format) {
  if (format.notation == FloatFormat::Notation::shortest) return format_shortest(space, value);
  if (format.notation == FloatFormat::Notation::decimals) {
    return format_decimals(space, value, format.precision, format.compact);
  }
  return format_exactly(space, value, std::chars_format::scientific,
                        format.precision < 0 ? kDefaultPrecision : format.precision);
}

size_t float_text_size(std::string_view text) {
  const size_t point = skip_integer(text, 0);
  if (point == 0 || point == text.size() || (text[point] != '.' && text[point] != ',')) return 0;
  const size_t decimals = count_digits(text.substr(point + 1), 10);
  if (decimals == 0) return 0;
  const size_t end = point + 1 + decimals;
  if (end == text.size() || (text[end] != 'e' && text[end] != 'E')) return end;
  return std::max(end, skip_integer(text, end + 1));
}

std::optional<double> float_from_text(std::string_view text) {
  if (text.empty() || float_text_size(text) != text.size()) return std::nullopt;
  double value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  if (error == std::errc() && end == text.end()) return value;
  // Left over are a plus sign, a comma, and values out of range, which from_chars does not tell small from large.
  std::string copy(text);
  std::replace(copy.begin(), copy.end(), ',', '.');
  value = std::strtod(copy.c_str(), nullptr);
  return std::isfinite(value) ? std::optional(value) : std::nullopt;
}

}  // namespace clause
