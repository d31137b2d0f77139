// vm/memory/shared_parts.h: finds the parts that a term reaches more than once, so that a copy can keep that sharing.
//
// The term is only read, since other threads may be reading its literals.
// Threads: each is a local variable.
#pragma once

#include <bitset>

#include "vm/term/word_table.h"

namespace clause {

class SharedParts {
public:
  explicit SharedParts(Term term);

  // These count each part once.
  size_t words() const { return words_; }
  size_t binary_bytes() const { return binary_bytes_; }  // its share of the binaries and resources that it points to

  // For one who copies the term: where to keep the copy of this part, which holds none() at first, or null if the part
  // is reached only once. Valid until the next call.
  Term* copy_of(Term part);

private:
  // A bit for each word of a stretch of addresses. Parts mostly lie close together, so this is far smaller and faster
  // than a table of the parts themselves.
  struct Page {
    static constexpr size_t kWords = 512;
    Term key = Term::none();
    std::bitset<kWords> seen;
    std::bitset<kWords> seen_again;
  };
  struct Copy {
    Term key = Term::none();
    Term copy = Term::none();
  };

  Page& page_of(Term part);
  static size_t word_number(Term part) { return part.bits() / sizeof(Term); }
  bool is_new(Term part);

  WordTable<Page> pages_;
  Page* latest_page_ = nullptr;
  WordTable<Copy> copies_;
  size_t words_ = 0;
  size_t binary_bytes_ = 0;
  bool has_sharing_ = false;
};

}  // namespace clause
