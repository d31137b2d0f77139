// vm/data/lists.h: walking and building lists, and strings as lists of characters.
//
// Threads: the one that owns the heap.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "vm/memory/heap.h"

namespace clause {

inline bool is_byte(Term term) { return (term.bits() & ~Term::small(UINT8_MAX).bits()) == 0; }

// Empty unless the term is a proper list.
inline std::optional<size_t> list_length(Term list) {
  size_t length = 0;
  for (; list.is_cons(); list = list.tail()) ++length;
  if (!list.is_nil()) return std::nullopt;
  return length;
}

// `for (Term element : ListElements(list))` visits the heads, and ignores an improper tail. As a builtin's parameter,
// this accepts proper lists only.
class ListElements {
public:
  struct End {};
  struct Iterator {
    Term rest;
    bool operator==(End /*end*/) const { return !rest.is_cons(); }
    Term operator*() const { return rest.head(); }
    void operator++() { rest = rest.tail(); }
  };

  static bool accepts(Term term) { return list_length(term).has_value(); }
  explicit ListElements(Term list) : list_(list) {}
  Term term() const { return list_; }
  Iterator begin() const { return {list_}; }
  static End end() { return {}; }

private:
  Term list_;
};

// Builds a list from first element to last. No collection may come between its construction and finish().
class ListBuilder {
public:
  explicit ListBuilder(Heap& heap) : heap_(heap) {}
  ListBuilder(const ListBuilder&) = delete;
  ListBuilder& operator=(const ListBuilder&) = delete;

  void push(Term element) {
    const Term cell = heap_.cons(element, Term::nil());
    *last_tail_ = cell;
    last_tail_ = cell.cell() + 1;
  }
  Term finish(Term tail = Term::nil()) {
    *last_tail_ = tail;
    return first_;
  }

private:
  Heap& heap_;
  Term first_ = Term::nil();
  Term* last_tail_ = &first_;
};

// One element for each byte.
Term string_from_bytes(Heap& heap, std::string_view bytes, Term tail = Term::nil());
// One element for each character. A byte that is not part of valid UTF-8 stands for itself.
Term string_from_utf8(Heap& heap, std::string_view text, Term tail = Term::nil());

// Empty unless the term is a flat, proper list of bytes.
std::optional<std::string> string_to_bytes(Term list);
// Empty unless the term is a flat, proper list of Unicode characters.
std::optional<std::string> string_to_utf8(Term list);

void append_utf8(std::string& text, uint32_t code_point);
// The text is valid UTF-8. Empty if it has a character past 255.
std::optional<std::string> utf8_to_latin1(std::string_view text);

}  // namespace clause
