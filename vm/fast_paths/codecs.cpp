// vm/fast_paths/codecs.cpp: binaries to and from Base64 and hexadecimal.
//
// Threads: the one that is running the process.
#include <array>

#include "vm/context/fast_path.h"
#include "vm/context/yielding.h"
#include "vm/data/bitstrings.h"
#include "vm/data/maps.h"

namespace clause {
namespace {

// A binary that takes about a millisecond at most.
struct Input : Binary {
  static constexpr size_t kMostBits = size_t{8} << 20;
  static bool accepts(Term term) { return is_binary(term) && BitView::of(term).size <= kMostBits; }
  using Binary::Binary;
};

struct Alphabet {
  static constexpr uint8_t kNoDigit = 0x80;

  // Decoding takes the synonyms as it does the digits.
  explicit constexpr Alphabet(std::string_view in_order, std::string_view synonyms = {}) : digits(in_order) {
    values.fill(kNoDigit);
    for (const std::string_view spelling : {in_order, synonyms}) {
      for (uint8_t value = 0; const char digit : spelling) values[static_cast<uint8_t>(digit)] = value++;
    }
  }

  std::string_view digits;
  std::array<uint8_t, 256> values{};
};

constexpr Alphabet kStandardBase64("ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/");
constexpr Alphabet kUrlSafeBase64("ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_");
constexpr Alphabet kUpperHex("0123456789ABCDEF", "0123456789abcdef");
constexpr Alphabet kLowerHex("0123456789abcdef");

// Three bytes make a group of four digits of six bits, or six of four bits. The last group may be short.
template <size_t DigitBits>
struct Codec {
  static constexpr size_t kGroupBytes = 3, kGroupBits = 8 * kGroupBytes, kGroupDigits = kGroupBits / DigitBits;

  static size_t digits_for(size_t bytes) { return (8 * bytes + DigitBits - 1) / DigitBits; }

  [[gnu::always_inline]] static void encode_group(const char* alphabet, const uint8_t* bytes, size_t size,
                                                  uint8_t* out) {
    uint32_t group = 0;
#pragma GCC unroll 3
    for (size_t index = 0; index < size; ++index) group |= uint32_t{bytes[index]} << (kGroupBits - 8 * (index + 1));
    const size_t count = digits_for(size);
#pragma GCC unroll 6
    for (size_t index = 0; index < count; ++index) {
      out[index] =
          static_cast<uint8_t>(alphabet[group >> (kGroupBits - DigitBits * (index + 1)) & ((1U << DigitBits) - 1)]);
    }
  }

  // Gives the values of all the digits, joined by `or`.
  [[gnu::always_inline]] static uint8_t decode_group(const Alphabet& alphabet, const uint8_t* digits, size_t count,
                                                     uint8_t* out) {
    uint32_t group = 0;
    uint8_t all = 0;
#pragma GCC unroll 6
    for (size_t index = 0; index < count; ++index) {
      const uint8_t value = alphabet.values[digits[index]];
      all |= value;
      group |= uint32_t{value} << (kGroupBits - DigitBits * (index + 1));
    }
#pragma GCC unroll 3
    for (size_t index = 0; index < count * DigitBits / 8; ++index) {
      out[index] = static_cast<uint8_t>(group >> (kGroupBits - 8 * (index + 1)));
    }
    return all;
  }

  static Term encode(Context& context, const Alphabet& alphabet, std::span<const uint8_t> bytes, size_t padding = 0) {
    charge_steps(context, bytes.size());
    const NewBitstring text = allocate_binary(context.heap, digits_for(bytes.size()) + padding);
    const char* const digits = alphabet.digits.data();
    uint8_t* out = text.data;
    for (; bytes.size() >= kGroupBytes; bytes = bytes.subspan(kGroupBytes), out += kGroupDigits) {
      encode_group(digits, bytes.data(), kGroupBytes, out);
    }
    encode_group(digits, bytes.data(), bytes.size(), out);
    std::fill_n(out + digits_for(bytes.size()), padding, '=');
    return text.term;
  }

  static Result decode(Context& context, const Alphabet& alphabet, std::span<const uint8_t> digits) {
    const size_t size = digits.size() * DigitBits / 8;
    if (digits_for(size) != digits.size()) return decline();
    charge_steps(context, size);
    const NewBitstring bytes = allocate_binary(context.heap, size);
    uint8_t* out = bytes.data;
    for (; digits.size() >= kGroupDigits; digits = digits.subspan(kGroupDigits), out += kGroupBytes) {
      if (decode_group(alphabet, digits.data(), kGroupDigits, out) >= Alphabet::kNoDigit) return decline();
    }
    return decode_group(alphabet, digits.data(), digits.size(), out) < Alphabet::kNoDigit ? bytes.term : decline();
  }
};

using Base64 = Codec<6>;
using Hex = Codec<4>;

struct Base64Options {
  static bool accepts(Term term) { return term.is_map(); }
  Base64Options() = default;
  explicit Base64Options(Term map)
      : alphabet(map_get(map, "mode"_atom).same_word("urlsafe"_atom) ? &kUrlSafeBase64 : &kStandardBase64),
        pads(!map_get(map, "padding"_atom).is_false()) {}

  const Alphabet* alphabet = &kStandardBase64;
  bool pads = true;
};

Result encode_base64_with(Context& context, Input input, Base64Options options) {
  const size_t padding = options.pads ? (0 - Base64::digits_for(input.size())) % Base64::kGroupDigits : 0;
  return Base64::encode(context, *options.alphabet, input.bytes(), padding);
}

Result decode_base64_with(Context& context, Input input, Base64Options options) {
  size_t padding = 0;
  if (options.pads) {
    if (input.size() % Base64::kGroupDigits != 0) return decline();
    padding = input.text().ends_with("==") ? 2 : input.text().ends_with('=') ? 1 : 0;
  }
  return Base64::decode(context, *options.alphabet, input.bytes().first(input.size() - padding));
}

Result encode_base64(Context& context, Input input) { return encode_base64_with(context, std::move(input), {}); }
Result decode_base64(Context& context, Input input) { return decode_base64_with(context, std::move(input), {}); }

Result encode_hex(Context& context, Input input) { return Hex::encode(context, kUpperHex, input.bytes()); }

Result encode_hex_in(Context& context, Input input, Term letter_case) {
  const bool is_upper = letter_case.same_word("uppercase"_atom);
  if (!is_upper && !letter_case.same_word("lowercase"_atom)) return decline();
  return Hex::encode(context, is_upper ? kUpperHex : kLowerHex, input.bytes());
}

Result decode_hex(Context& context, Input input) { return Hex::decode(context, kUpperHex, input.bytes()); }

constexpr Builtin kBase64Paths[] = {
    builtin<encode_base64>("base64", "encode"),
    builtin<encode_base64_with>("base64", "encode"),
    builtin<decode_base64>("base64", "decode"),
    builtin<decode_base64_with>("base64", "decode"),
};
const FastPathTable base64_table("mime_decode_binary_after_eq", kBase64Paths);

constexpr Builtin kHexPaths[] = {
    builtin<encode_hex>("binary", "encode_hex"),
    builtin<encode_hex_in>("binary", "encode_hex"),
    builtin<decode_hex>("binary", "decode_hex"),
};
const FastPathTable hex_table("do_replace", kHexPaths);

}  // namespace
}  // namespace clause
