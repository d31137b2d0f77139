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

}  // namespace

Escript::Escript(std::string_view contents) {
  if (contents.starts_with(kByteOrderMark)) contents.remove_prefix(kByteOrderMark.size());
  has_shebang = contents.starts_with("#!");
  if (has_shebang) take_line(contents);
  body = contents;
  for (int line = 0; line < 2 && contents.starts_with('%'); ++line) {
    const std::string_view comment = take_line(contents);
    if (comment.starts_with(kFlagsMark)) flags = comment.substr(kFlagsMark.size());
  }
  if (contents.starts_with("PK")) kind = Kind::archive;
  if (BeamFile::has_signature(as_bytes(contents))) kind = Kind::beam;
  if (kind != Kind::source) body = contents;
}

}  // namespace clause::bytecode
