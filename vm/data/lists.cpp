// vm/data/lists.cpp: strings as lists of characters.
#include "vm/data/lists.h"

#include <algorithm>
#include <utility>

#include "vm/term/utf8.h"

namespace clause {

Term string_from_bytes(Heap& heap, std::string_view bytes, Term tail) {
  if (bytes.empty()) return tail;
  Term* const cells = heap.allocate(2 * bytes.size());
  Term* cell = cells;
  for (const char byte : bytes) {
    cell[0] = Term::small(static_cast<uint8_t>(byte));
    cell[1] = Term::cons(cell + 2);
    cell += 2;
  }
  cell[-1] = tail;
  return Term::cons(cells);
}

Term string_from_utf8(Heap& heap, std::string_view text, Term tail) {
  // Cells are taken for a piece at a time, as if each byte were a character, and those left over are given back.
  constexpr size_t kPiece = 128;
  Term first;
  Term* link = &first;
  const auto* next = reinterpret_cast<const uint8_t*>(text.data());
  for (const uint8_t* const end = next + text.size(); next < end;) {
    const size_t piece = std::min(static_cast<size_t>(end - next), kPiece);
    Term* cell = heap.allocate(2 * piece);
    for (const uint8_t* const stop = next + piece; next < stop; cell += 2) {
      DecodedUtf8 character = decode_utf8(next, static_cast<size_t>(end - next));
      if (character.size == 0) character = {*next, 1};
      next += character.size;
      cell[0] = Term::small(character.code_point);
      *std::exchange(link, cell + 1) = Term::cons(cell);
    }
    heap.retract(cell);
  }
  *link = tail;
  return first;
}

std::optional<std::string> string_to_bytes(Term list) {
  std::string bytes;
  for (; list.is_cons() && is_byte(list.head()); list = list.tail()) {
    bytes.push_back(static_cast<char>(list.head().as_small()));
  }
  if (!list.is_nil()) return std::nullopt;
  return bytes;
}

std::optional<std::string> string_to_utf8(Term list) {
  std::string text;
  for (; list.is_cons(); list = list.tail()) {
    if (!list.head().is_small() || !is_code_point(list.head().as_small())) return std::nullopt;
    append_utf8(text, static_cast<uint32_t>(list.head().as_small()));
  }
  if (!list.is_nil()) return std::nullopt;
  return text;
}

void append_utf8(std::string& text, uint32_t code_point) {
  if (utf8_size(code_point) == 1) return text.push_back(static_cast<char>(code_point));
  uint8_t bytes[kMaxUtf8Bytes];
  text.append(reinterpret_cast<const char*>(bytes), encode_utf8(code_point, bytes));
}

std::optional<std::string> utf8_to_latin1(std::string_view text) {
  std::string latin1;
  while (!text.empty()) {
    const DecodedUtf8 character = decode_utf8(text);
    if (character.code_point > UINT8_MAX) return std::nullopt;
    latin1.push_back(static_cast<char>(character.code_point));
    text.remove_prefix(character.size);
  }
  return latin1;
}

}  // namespace clause
