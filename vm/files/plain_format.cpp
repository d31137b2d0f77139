// vm/files/plain_format.cpp: a short cut past io_lib:format/2.
//
// Threads: any.
#include "vm/files/plain_format.h"

#include <array>

#include "vm/data/bitstrings.h"
#include "vm/data/iolists.h"
#include "vm/term/atoms.h"
#include "vm/term/utf8.h"

namespace clause {
namespace {

// Longer texts are left to code that yields.
constexpr size_t kMostBytes = size_t{64} * 1024;

// Beyond ASCII, ~s and ~ts differ and so do OTP's releases, except for ~ts of valid characters.
bool append_text(std::string& out, Term text, bool unicode) {
  const size_t start = out.size();
  if (text.is_atom()) {
    out.append(atom_text(text));
  } else if (unicode) {
    return append_chardata(out, text);
  } else if (iodata_size(text).value_or(SIZE_MAX) > kMostBytes || !append_iodata(out, text)) {
    return false;
  }
  return unicode || is_ascii(std::string_view(out).substr(start));
}

bool append_argument(std::string& out, char control, bool unicode, Term argument) {
  if (control == 's') return append_text(out, argument, unicode);
  if (!argument.is_small() || std::string_view("bBwp").find(control) == std::string_view::npos) return false;
  out.append(std::to_string(argument.as_small()));
  return true;
}

bool read_format(std::string& text, Term format) {
  if (is_binary(format)) {
    const Binary bytes(format);
    if (bytes.size() > kMostBytes) return false;
    text = bytes.text();
    return is_ascii(text);
  }
  for (; format.is_cons() && text.size() < kMostBytes; format = format.tail()) {
    if (!format.head().is_small() || !is_code_point(format.head().as_small())) return false;
    std::array<uint8_t, kMaxUtf8Bytes> bytes{};
    const size_t size = encode_utf8(static_cast<uint32_t>(format.head().as_small()), bytes.data());
    for (size_t index = 0; index < size; ++index) text.push_back(static_cast<char>(bytes[index]));
  }
  return format.is_nil();
}

}  // namespace

bool format_plainly(std::string& out, Term format, Term arguments) {
  std::string text;
  if (!read_format(text, format)) return false;
  std::string_view rest = text;
  for (size_t tilde = rest.find('~'); tilde != std::string_view::npos; tilde = rest.find('~')) {
    out.append(rest.substr(0, tilde));
    rest.remove_prefix(tilde + 1);
    const bool unicode = rest.starts_with('t');
    if (unicode) rest.remove_prefix(1);
    if (rest.empty()) return false;
    const char control = rest.front();
    rest.remove_prefix(1);
    if (control == 'n' || control == '~') {
      out.push_back(control == 'n' ? '\n' : '~');
    } else if (arguments.is_cons() && append_argument(out, control, unicode, arguments.head())) {
      arguments = arguments.tail();
    } else {
      return false;
    }
  }
  out.append(rest);
  return arguments.is_nil();
}

}  // namespace clause
