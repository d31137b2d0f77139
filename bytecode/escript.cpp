// bytecode/escript.cpp: reads a script's first lines.
#include "bytecode/escript.h"

#include <algorithm>

#include "bytecode/beam/beam_file.h"

namespace clause::bytecode {
namespace {

constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf", kFlagsMark = "%%!";

std::string_view take_line(std::string_view& text) {
  const std::string_view line = text.substr(0, text.find('\n'));
  text.remove_prefix(std::min(line.size() + 1, text.size()));
  return line;
}

Escript::Kind kind_of(std::string_view body) {
  if (body.starts_with("PK")) return Escript::Kind::archive;
  return BeamFile::has_signature(as_bytes(body)) ? Escript::Kind::beam : Escript::Kind::source;
}

bool could_start_erlang(unsigned char first) {
  return first <= ' ' || first > '~' || (first >= 'a' && first <= 'z') ||
         std::string_view("-%'?").find(static_cast<char>(first)) != std::string_view::npos;
}

std::string_view flags_in(std::string_view header) {
  for (int line = 0; line < 3; ++line) {
    const std::string_view text = take_line(header);
    if (text.starts_with(kFlagsMark)) return text.substr(kFlagsMark.size());
  }
  return {};
}

}  // namespace

Escript::Escript(std::string_view contents) {
  if (contents.starts_with(kByteOrderMark)) contents.remove_prefix(kByteOrderMark.size());
  body = contents;
  skips_first_line = !body.empty() && kind_of(body) == Kind::source && !could_start_erlang(body[0]);
  if (skips_first_line) take_line(body);
  std::string_view after_comments = body;
  for (int line = 0; line < 2 && after_comments.starts_with('%'); ++line) take_line(after_comments);
  kind = kind_of(after_comments);
  if (kind != Kind::source) {
    body = after_comments;
    contents.remove_suffix(body.size());
  }
  flags = flags_in(contents);
}

// Erlang takes a NUL for white space, so only one near the start, and outside a comment, tells of another format.
bool is_source_text(std::string_view contents) {
  constexpr size_t kSignatureSize = 16;
  const std::string_view start = contents.substr(0, kSignatureSize);
  if (start.starts_with("#!") || (start.size() > 1 && start[0] == '%' && start[1] != '\0')) return true;
  return start.find('\0') == std::string_view::npos;
}

std::string without_carriage_returns(std::string_view source) {
  std::string result;
  for (size_t i = 0; i < source.size(); ++i) {
    if (source.substr(i, 2) != "\r\n") result += source[i];
  }
  return result;
}

}  // namespace clause::bytecode
