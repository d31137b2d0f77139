// vm/data/deep_strings.cpp: the flattening of nested lists of characters.
//
// Threads: no shared state.
#include "vm/data/deep_strings.h"

#include "vm/data/lists.h"
#include "vm/data/work_stack.h"
#include "vm/memory/long_walk.h"
#include "vm/memory/refusable.h"
#include "vm/term/atoms.h"
#include "vm/term/utf8.h"

namespace clause {

std::optional<std::string> deep_string_to_utf8(const Term string, AtomsInString atoms) {
  std::string text;
  WorkStack<Term> tails;
  LongWalk walk({&string, 1}, LongWalk::Purpose::read);
  for (Term rest = string;; walk.count(1)) {
    if (rest.is_cons() && rest.head().is_small()) {
      if (!is_code_point(rest.head().as_small())) return std::nullopt;
      reserve_or_refuse(text, kMaxUtf8Bytes);
      append_utf8(text, static_cast<uint32_t>(rest.head().as_small()));
      rest = rest.tail();
    } else if (rest.is_cons()) {
      tails.push(rest.tail());
      rest = rest.head();
    } else if (rest.is_nil() || (rest.is_atom() && atoms == AtomsInString::spelled_out)) {
      if (rest.is_atom()) {
        reserve_or_refuse(text, atom_text(rest).size());
        text += atom_text(rest);
      }
      if (tails.empty()) return text;
      rest = tails.pop();
    } else {
      return std::nullopt;
    }
  }
}

}  // namespace clause
