// vm/builtins/number_text.cpp: numbers to and from strings and binaries.
//
// Threads: the one that is running the process.
#include <charconv>

#include "vm/context/builtin.h"
#include "vm/data/bit_fields.h"
#include "vm/data/float_text.h"
#include "vm/data/integers.h"
#include "vm/data/lists.h"

namespace clause {
namespace {

using Integer = Checked<&Term::is_integer>;
using Float = Checked<&Term::is_float>;

constexpr size_t kCharactersPerReduction = 8;

struct Base {
  static bool accepts(Term term) { return term.is_small() && term.as_small() >= 2 && term.as_small() <= 36; }
  explicit Base(Term term) : value(static_cast<int>(term.as_small())) {}
  int value;
};

constexpr Term kDecimal = Term::small(10);

enum class Form : uint8_t { list, binary };

template <Form Output>
Term make_text(Context& context, std::string_view text) {
  context.charge(text.size() / kCharactersPerReduction);
  return Output == Form::list ? string_from_bytes(context.heap, text) : make_binary(context.heap, text);
}

template <Form Output>
Result integer_to_text_in_base(Context& context, Integer integer, Base base) {
  std::string text;
  append_integer_text(text, integer, base.value);
  return make_text<Output>(context, text);
}

// The eight decimal digits of a number below 10^8, one in each byte and the first in the lowest. The halves, and then
// the quarters, are divided side by side.
uint64_t eight_digits(uint64_t number) {
  const uint64_t halves = number / 10'000 | number % 10'000 << 32;
  const uint64_t hundreds = halves * 10'486 >> 20 & 0x0000007f0000007f;
  const uint64_t quarters = hundreds | (halves - 100 * hundreds) << 16;
  const uint64_t tens = quarters * 103 >> 10 & 0x000f000f000f000f;
  return tens | (quarters - 10 * tens) << 8;
}

// The text is made as one word, since a copy of it would have to wait for the stores of single digits.
template <Form Output>
Term short_natural_to_text(Heap& heap, uint64_t number) {
  const uint64_t digits = eight_digits(number);
  const size_t size = 8 - static_cast<size_t>(std::countr_zero(digits | uint64_t{1} << 56)) / 8;
  const uint64_t text = (digits | 0x3030303030303030) >> 8 * (8 - size);
  const auto* bytes = reinterpret_cast<const uint8_t*>(&text);
  if (Output == Form::binary) return make_short_bitstring(heap, {bytes, 0, 8 * size});
  return string_from_bytes(heap, {reinterpret_cast<const char*>(bytes), size});
}

template <Form Output>
Result integer_to_text(Context& context, Integer integer) {
  if (Natural::accepts(integer) && integer.as_small() < 100'000'000) {
    return short_natural_to_text<Output>(context.heap, Natural(integer).value);
  }
  if (!integer.is_small()) return integer_to_text_in_base<Output>(context, integer, Base(kDecimal));
  std::array<char, 24> text;
  return make_text<Output>(context, {text.data(), std::to_chars(text.begin(), text.end(), integer.as_small()).ptr});
}

// Gives badarg unless the term is a flat list of bytes. Most numbers are short, and need no std::string.
template <class Parse>
Result parse_string(Term list, Parse parse) {
  std::array<char, 32> text;
  size_t size = 0;
  Term rest = list;
  for (; size < text.size() && rest.is_cons() && is_byte(rest.head()); rest = rest.tail()) {
    text[size++] = static_cast<char>(rest.head().as_small());
  }
  if (rest.is_nil()) return parse({text.data(), size});
  const std::optional<std::string> long_text = string_to_bytes(list);
  return long_text ? parse(*long_text) : badarg();
}

Result parse_integer(Context& context, std::string_view text, Base base) {
  context.charge(text.size() / kCharactersPerReduction);
  const Term integer = integer_from_text(context.heap, text, base.value);
  if (!integer.is_none()) return integer;
  return is_integer_text(text, base.value) ? system_limit() : badarg();
}

Result binary_to_integer_in_base(Context& context, Binary text, Base base) {
  return parse_integer(context, text.text(), base);
}

Result binary_to_integer(Context& context, Binary text) { return parse_integer(context, text.text(), Base(kDecimal)); }

Result list_to_integer_in_base(Context& context, Term list, Base base) {
  return parse_string(list, [&](std::string_view text) { return parse_integer(context, text, base); });
}

Result list_to_integer(Context& context, Term list) { return list_to_integer_in_base(context, list, Base(kDecimal)); }

// The characters at the front of a list that could be part of a number: digits, and those in `marks`.
std::string numeric_prefix(Term list, int base, std::string_view marks) {
  std::string text;
  for (const Term element : ListElements(list)) {
    if (!element.is_small() || element.as_small() < 0 || element.as_small() > 127) break;
    const auto character = static_cast<char>(element.as_small());
    const bool is_sign = character == '-' || character == '+';
    const bool follows_mark = !text.empty() && marks.find(text.back()) != std::string_view::npos;
    const bool is_mark = marks.find(character) != std::string_view::npos;
    if (is_sign ? !text.empty() && !follows_mark : !is_mark && count_digits({&character, 1}, base) == 0) break;
    text += character;
  }
  return text;
}

Term drop(Term list, size_t count) {
  for (; count > 0; --count) list = list.tail();
  return list;
}

// Gives {Integer, Rest}, or an atom that says why not.
Term take_integer(Context& context, Term list, Base base) {
  if (!list.is_list()) return "not_a_list"_atom;
  const std::string text = numeric_prefix(list, base.value, "");
  if (!is_integer_text(text, base.value)) return "no_integer"_atom;
  const Result integer = parse_integer(context, text, base);
  return integer.ok() ? context.heap.tuple(integer.value(), drop(list, text.size())) : integer.failure_reason();
}

// OTP's own versions of these two may answer `big`, to have Erlang code finish the job. Here that is never needed.
Result internal_list_to_integer(Context& context, Term list, Term base) {
  return Base::accepts(base) ? take_integer(context, list, Base(base)) : "badarg"_atom;
}

Result internal_binary_to_integer(Context& context, Term text, Term base) {
  if (!Binary::accepts(text) || !Base::accepts(base)) return "badarg"_atom;
  const Result integer = parse_integer(context, Binary(text).text(), Base(base));
  return integer.ok() ? integer.value() : integer.failure_reason();
}

Result string_list_to_integer(Context& context, Term list) {
  const Term result = take_integer(context, list, Base(kDecimal));
  return result.is_atom() ? context.heap.tuple("error"_atom, result) : result;
}

Result string_list_to_float(Context& context, Term list) {
  if (!list.is_list()) return context.heap.tuple("error"_atom, "not_a_list"_atom);
  std::string text = numeric_prefix(list, 10, ".,eE");
  context.charge(text.size() / kCharactersPerReduction);
  text.resize(float_text_size(text));
  const std::optional<double> value = float_from_text(text);
  if (!value) return context.heap.tuple("error"_atom, "no_float"_atom);
  return context.heap.tuple(context.heap.floating(*value), drop(list, text.size()));
}

Result parse_float(Context& context, std::string_view text) {
  context.charge(text.size() / kCharactersPerReduction);
  // As in OTP, a zero byte ends the text.
  const std::optional<double> value = float_from_text(text.substr(0, text.find('\0')));
  return value ? context.heap.floating(*value) : badarg();
}

Result binary_to_float(Context& context, Binary text) { return parse_float(context, text.text()); }

Result list_to_float(Context& context, Term list) {
  return parse_string(list, [&](std::string_view text) { return parse_float(context, text); });
}

bool apply_float_option(FloatFormat& format, Term option) {
  if (option.same_word("compact"_atom)) {
    format.compact = true;
    return true;
  }
  if (option.same_word("short"_atom)) {
    format.notation = FloatFormat::Notation::shortest;
    return true;
  }
  if (!option.is_tuple_of(2) || !Tuple(option)[1].is_small()) return false;
  const bool decimals = Tuple(option)[0].same_word("decimals"_atom);
  format.notation = decimals ? FloatFormat::Notation::decimals : FloatFormat::Notation::scientific;
  format.precision = Tuple(option)[1].as_small();
  return decimals || Tuple(option)[0].same_word("scientific"_atom);
}

template <Form Output>
Result float_to_text_with_options(Context& context, Float value, ListElements options) {
  FloatFormat format;
  for (const Term option : options) {
    if (!apply_float_option(format, option)) return badarg();
  }
  FloatText space;
  const std::string_view text = format_float(space, value.as_float(), format);
  return text.empty() ? badarg() : make_text<Output>(context, text);
}

template <Form Output>
Result float_to_text(Context& context, Float value) {
  return float_to_text_with_options<Output>(context, value, ListElements(Term::nil()));
}

constexpr Builtin kBuiltins[] = {
    builtin<integer_to_text<Form::list>>("erlang", "integer_to_list", Effects::local),
    builtin<integer_to_text<Form::binary>>("erlang", "integer_to_binary", Effects::local),
    builtin<integer_to_text_in_base<Form::list>>("erlang", "integer_to_list", Effects::local),
    builtin<integer_to_text_in_base<Form::binary>>("erlang", "integer_to_binary", Effects::local),
    builtin<list_to_integer>("erlang", "list_to_integer", Effects::local),
    builtin<list_to_integer_in_base>("erlang", "list_to_integer", Effects::local),
    builtin<binary_to_integer>("erlang", "binary_to_integer", Effects::local),
    builtin<binary_to_integer_in_base>("erlang", "binary_to_integer", Effects::local),
    builtin<float_to_text<Form::list>>("erlang", "float_to_list", Effects::local),
    builtin<float_to_text<Form::binary>>("erlang", "float_to_binary", Effects::local),
    builtin<float_to_text_with_options<Form::list>>("erlang", "float_to_list", Effects::local),
    builtin<float_to_text_with_options<Form::binary>>("erlang", "float_to_binary", Effects::local),
    builtin<list_to_float>("erlang", "list_to_float", Effects::local),
    builtin<binary_to_float>("erlang", "binary_to_float", Effects::local),
    builtin<internal_list_to_integer>("erts_internal", "list_to_integer", Effects::local),
    builtin<internal_binary_to_integer>("erts_internal", "binary_to_integer", Effects::local),
    builtin<string_list_to_integer>("string", "list_to_integer", Effects::local),
    builtin<string_list_to_float>("string", "list_to_float", Effects::local),
};
const BuiltinTable table(kBuiltins);

}  // namespace
}  // namespace clause
