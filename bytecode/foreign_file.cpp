// bytecode/foreign_file.cpp: knows files by their first bytes.
#include "bytecode/foreign_file.h"

#include <string>

namespace clause::bytecode {

namespace {

constexpr std::pair<std::string_view, std::string_view> kKinds[] = {
    {"FOR1", "a .beam file"}, {"\211CBC", "a .cbc file"},   {"\037\213", "compressed with gzip"},
    {"PK", "a zip archive"},  {"\177ELF", "an executable"},
};

std::string_view kind_of(std::string_view contents) {
  constexpr size_t kSampleSize = 512;
  if (contents.empty()) return "empty";
  for (const auto& [signature, kind] : kKinds) {
    if (contents.starts_with(signature)) return kind;
  }
  return contents.substr(0, kSampleSize).find('\0') == std::string_view::npos ? "text" : "damaged, or of another kind";
}

}  // namespace

void refuse_foreign_file(Bytes bytes, std::string_view wanted) {
  throw FormatError("not a " + std::string(wanted) + " file: it is " + std::string(kind_of(as_text(bytes))));
}

void refuse_converted_file(std::string_view kind) {
  throw FormatError("the " + std::string(kind) + " file was copied as text, which changed its line ends");
}

}  // namespace clause::bytecode
