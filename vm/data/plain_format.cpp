// vm/data/plain_format.cpp: reads a format one control at a time, and adds each field to a list.
//
// OTP splices the characters of most fields into that list. A field of ~w, of ~p, or of ~s with anything but an atom is
// one element of it.
// Threads: see the header.
#include "vm/data/plain_format.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <optional>

#include "vm/context/yielding.h"
#include "vm/data/bitstrings.h"
#include "vm/data/float_text.h"
#include "vm/data/lists.h"
#include "vm/data/plain_text.h"
#include "vm/term/utf8.h"

namespace clause {
namespace {

// Longer and deeper texts are left to code that yields.
constexpr size_t kMostSteps = kStretch;
constexpr size_t kDeepestText = 32;
constexpr size_t kWidestField = 1000;

// What follows a tilde.
struct Control {
  bool is_bare() const { return !width && !precision; }

  std::optional<size_t> width;
  std::optional<size_t> precision;
  bool pads_after = false;
  int64_t pad = ' ';
  bool is_unicode = false;
  int64_t letter = 0;
};

// These give an empty text for what they leave to OTP.
std::string_view integer_text(FloatText& space, Term integer, size_t base, bool in_capitals) {
  if (!integer.is_small() || base < 2 || base > 36) return {};
  char* const end = std::to_chars(space.begin(), space.end(), integer.as_small(), static_cast<int>(base)).ptr;
  if (in_capitals && base > 10) {
    std::transform(space.data(), end, space.data(),
                   [](char digit) { return digit >= 'a' ? digit - 'a' + 'A' : digit; });
  }
  return {space.data(), end};
}

// OTP takes 21 significant digits, and rounds those half up.
std::string_view fixed_point_text(FloatText& space, Term number, size_t decimals) {
  constexpr size_t kMostDecimals = 40;
  if (!number.is_immediate_float() || decimals == 0 || decimals > kMostDecimals) return {};
  const double value = number.as_float();
  if (std::fabs(value) < 1e-20 || std::fabs(value) > 1e20) return {};
  FloatText scientific_space;
  const std::string_view scientific = format_float(scientific_space, std::fabs(value), {});
  const size_t mark = scientific.find('e');
  int exponent = 0;
  std::from_chars(scientific.data() + mark + (scientific[mark + 1] == '+' ? 2 : 1), scientific.end(), exponent);
  const auto digit_at = [&](int power) {
    const int index = exponent - power;
    if (index < 0 || index + 1 >= static_cast<int>(mark)) return 0;
    return scientific[index == 0 ? 0 : static_cast<size_t>(index) + 1] - '0';
  };

  char* first = space.end();
  const int lowest = -static_cast<int>(decimals);
  int carry = digit_at(lowest - 1) >= 5 ? 1 : 0;
  for (int power = lowest; power <= std::max(exponent, 0) || carry != 0; ++power) {
    if (power == 0) *--first = '.';
    const int sum = digit_at(power) + carry;
    *--first = static_cast<char>('0' + sum % 10);
    carry = sum / 10;
  }
  if (value < 0) *--first = '-';
  return {first, space.end()};
}

std::string_view term_text(FloatText& space, Term term) {
  if (term.is_atom()) return is_plain_atom(atom_text(term)) ? atom_text(term) : std::string_view();
  if (term.is_float()) return format_float(space, term.as_float(), {.notation = FloatFormat::Notation::shortest});
  return integer_text(space, term, 10, false);
}

class Formatter {
public:
  Formatter(Heap& heap, Term format, Term arguments)
      : heap_(heap), format_(format), arguments_(arguments), out_(heap) {}

  Term run() {
    for (; format_.is_cons() && steps_ < kMostSteps; ++steps_) {
      const int64_t character = next();
      if (character != '~') {
        if (!is_code_point(character)) return Term::none();
        out_.push(Term::small(character));
      } else if (Control control; !read_control(control) || !add_field(control)) {
        return Term::none();
      }
    }
    return format_.is_nil() && arguments_.is_nil() ? out_.finish() : Term::none();
  }

  size_t steps() const { return steps_; }

private:
  // Both give a negative number where the format has no integer.
  int64_t peek() const { return format_.is_cons() && format_.head().is_small() ? format_.head().as_small() : -1; }
  int64_t next() {
    const int64_t character = peek();
    if (character >= 0) format_ = format_.tail();
    return character;
  }
  bool take(char wanted) { return peek() == wanted && next() == wanted; }

  std::optional<size_t> read_number() {
    std::optional<size_t> number;
    while (peek() >= '0' && peek() <= '9' && number.value_or(0) <= kWidestField) {
      number = 10 * number.value_or(0) + static_cast<size_t>(next() - '0');
    }
    return number;
  }

  bool read_control(Control& control) {
    control.pads_after = take('-');
    control.width = read_number();
    if (take('.')) control.precision = read_number();
    if (take('.')) control.pad = next();
    control.is_unicode = take('t');
    control.letter = next();
    const bool has_plain_pad = control.pad >= ' ' && control.pad <= '~' && control.pad != '*';
    return has_plain_pad && (control.width || !control.pads_after) && control.width.value_or(0) <= kWidestField;
  }

  bool add_field(const Control& control) {
    if (control.letter == 'n' || control.letter == '~') {
      out_.push(Term::small(control.letter == 'n' ? '\n' : '~'));
      return control.is_bare();
    }
    if (!arguments_.is_cons()) return false;
    const Term argument = arguments_.head();
    arguments_ = arguments_.tail();
    FloatText space;
    switch (control.letter) {
      case 'c': out_.push(argument); return control.is_bare() && is_character(argument, control);
      case 'b':
      case 'B':
        return splice(control, integer_text(space, argument, control.precision.value_or(10), control.letter == 'B'));
      case 'f': return splice(control, fixed_point_text(space, argument, control.precision.value_or(6)));
      case 's': return !control.precision && add_text(control, argument);
      case 'p':
      case 'w': {
        const std::string_view text = term_text(space, argument);
        if (text.empty() || control.precision || (control.letter == 'p' && control.width)) return false;
        return nest(control, string_from_bytes(heap_, text), text.size());
      }
      default: return false;
    }
  }

  static bool is_character(Term term, const Control& control) {
    // The width of other text is counted in grapheme clusters.
    const bool may_be_any = control.is_unicode && !control.width;
    return term.is_small() && is_code_point(term.as_small()) && (may_be_any || term.as_small() <= INT8_MAX);
  }

  bool add_text(const Control& control, Term argument) {
    if (argument.is_atom()) return is_ascii(atom_text(argument)) && splice(control, atom_text(argument));
    size_t length = 0;
    const Term characters = characters_of(argument, control, kDeepestText, length);
    return !characters.is_none() && nest(control, characters, length);
  }

  // The same deep list, with each binary as a list; or none(). Adds to the length, which is right for ASCII.
  Term characters_of(Term text, const Control& control, size_t depth, size_t& length) {
    ListBuilder characters(heap_);
    for (; text.is_cons() && steps_ < kMostSteps; text = text.tail(), ++steps_) {
      Term element = text.head();
      if (is_character(element, control)) {
        ++length;
      } else {
        element = depth > 0 ? characters_of(element, control, depth - 1, length) : Term::none();
        if (element.is_none()) return element;
      }
      characters.push(element);
    }
    if (text.is_nil()) return characters.finish();
    if (!is_binary(text) || (steps_ += BitView::of(text).size / 8) > kMostSteps) return Term::none();
    const Binary bytes(text);
    length += bytes.size();
    if (is_ascii(bytes.text())) return characters.finish(string_from_bytes(heap_, bytes.text()));
    if (!control.is_unicode || control.width || !is_valid_utf8(bytes.text())) return Term::none();
    return characters.finish(string_from_utf8(heap_, bytes.text()));
  }

  // Both give false if the text does not fit its field.
  bool splice(const Control& control, std::string_view text) {
    const size_t width = control.width.value_or(text.size());
    if (text.empty() || text.size() > width) return false;
    steps_ += width;
    const auto pad = [&] {
      for (size_t count = text.size(); count < width; ++count) out_.push(Term::small(control.pad));
    };
    if (!control.pads_after) pad();
    for (const char character : text) out_.push(Term::small(character));
    if (control.pads_after) pad();
    return true;
  }

  bool nest(const Control& control, Term text, size_t length) {
    const size_t width = control.width.value_or(length);
    if (length > width) return false;
    if (length < width) {
      const Term pad = padding(Term::small(control.pad), width - length);
      text = control.pads_after ? heap_.cons(text, pad) : heap_.cons(pad, text);
    }
    out_.push(text);
    return true;
  }

  // More than three are a half, twice over.
  Term padding(Term character, size_t count) {
    Term list = Term::nil();
    if (count > 3) {
      const Term half = padding(character, count / 2);
      list = heap_.cons(half, half);
      count %= 2;
    }
    for (; count > 0; --count) list = heap_.cons(character, list);
    return list;
  }

  Heap& heap_;
  Term format_;
  Term arguments_;
  ListBuilder out_;
  size_t steps_ = 0;
};

}  // namespace

Term format_plainly(Context& context, Term format, Term arguments) {
  if (is_binary(format)) {
    const Binary bytes(format);
    if (bytes.size() > kMostSteps || !is_ascii(bytes.text())) return Term::none();
    format = string_from_bytes(context.heap, bytes.text());
  }
  Formatter formatter(context.heap, format, arguments);
  const Term text = formatter.run();
  charge_steps(context, formatter.steps());
  return text;
}

}  // namespace clause
