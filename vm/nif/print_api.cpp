// vm/nif/print_api.cpp: printf() with one more conversion, %T for a term. The C library does each of the others.
//
// Threads: any.
#include <algorithm>

#include "vm/data/print.h"
#include "vm/nif/api.h"

namespace clause::nif {
namespace {

class Formatter {
public:
  Formatter(const char* format, va_list arguments) : rest_(format) { va_copy(arguments_, arguments); }
  Formatter(const Formatter&) = delete;
  Formatter& operator=(const Formatter&) = delete;
  ~Formatter() { va_end(arguments_); }

  std::string run() {
    while (!rest_.empty()) {
      text_ += take(rest_.find('%'));
      if (!take(1).empty()) convert();
    }
    return std::move(text_);
  }

private:
  std::string_view take(size_t count) {
    const std::string_view taken = rest_.substr(0, count);
    rest_.remove_prefix(taken.size());
    return taken;
  }

  std::string_view take_any_of(std::string_view characters) { return take(rest_.find_first_not_of(characters)); }

  // The flags, the width and the precision, with a number in the place of each asterisk.
  std::string take_layout() {
    std::string layout = "%";
    for (const char character : take_any_of("-+ #0123456789.*")) {
      layout += character == '*' ? std::to_string(va_arg(arguments_, int)) : std::string(1, character);
    }
    return layout;
  }

  // Whether an integer takes a whole word. OTP writes sizes in bits, as in %b64d; %bp and %be are for words.
  bool take_length() {
    if (!rest_.starts_with('b')) {
      const std::string_view length = take_any_of("hlLjzt");
      return length == "l" ? sizeof(long) == sizeof(int64_t) : length.find_first_not_of('h') != std::string_view::npos;
    }
    take(1);
    const std::string_view bits = take_any_of("0123456789");
    return bits.empty() ? !take(1).empty() : bits == "64";
  }

  template <class Value>
  void append(const std::string& conversion, Value value) {
    const size_t start = text_.size();
    const auto size = static_cast<size_t>(std::max(std::snprintf(nullptr, 0, conversion.c_str(), value), 0));
    text_.resize(start + size);
    std::snprintf(text_.data() + start, size + 1, conversion.c_str(), value);
  }

  void convert() {
    const std::string layout = take_layout();
    const bool is_long = take_length();
    const std::string letter(take(1));
    const auto is_one_of = [&](const char* letters) { return letter.find_first_of(letters) == 0; };
    if (letter == "T") {
      append(layout + 's', format_term(term_of(va_arg(arguments_, ERL_NIF_TERM))).c_str());
    } else if (is_one_of("sp")) {
      append(layout + letter, va_arg(arguments_, const void*));
    } else if (is_one_of("eEfFgGaA")) {
      append(layout + letter, va_arg(arguments_, double));
    } else if (is_one_of("diuoxX") && is_long) {
      append(layout + "ll" + letter, va_arg(arguments_, long long));
    } else if (is_one_of("diuoxXc")) {
      append(layout + letter, va_arg(arguments_, int));
    } else {
      text_ += letter;
    }
  }

  std::string_view rest_;
  va_list arguments_;
  std::string text_;
};

}  // namespace

extern "C" {

int enif_vsnprintf(char* buffer, size_t size, const char* format, va_list arguments) {
  const std::string text = Formatter(format, arguments).run();
  if (size != 0) buffer[text.copy(buffer, size - 1)] = '\0';
  return static_cast<int>(text.size());
}

int enif_snprintf(char* buffer, size_t size, const char* format, ...) {
  va_list arguments;
  va_start(arguments, format);
  const int count = enif_vsnprintf(buffer, size, format, arguments);
  va_end(arguments);
  return count;
}

int enif_vfprintf(FILE* file, const char* format, va_list arguments) {
  const std::string text = Formatter(format, arguments).run();
  return std::fwrite(text.data(), 1, text.size(), file) == text.size() ? static_cast<int>(text.size()) : -1;
}

int enif_fprintf(FILE* file, const char* format, ...) {
  va_list arguments;
  va_start(arguments, format);
  const int count = enif_vfprintf(file, format, arguments);
  va_end(arguments);
  return count;
}

}  // extern "C"

}  // namespace clause::nif
