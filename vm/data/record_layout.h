// vm/data/record_layout.h: native records. A record carries the definition that it was made from, so it outlives any
// change to its module.
//
// Threads: the one that owns the heap.
#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "vm/memory/heap.h"
#include "vm/term/atoms.h"

namespace clause {

struct Record {
  Term header;
  // A tuple, shared by many records: {Module, Name, IsExported, Field...}, with the fields as they were declared.
  Term definition;

  static constexpr size_t kFirstField = 3;
  size_t size() const { return header.header_size() - 1; }
  Term module() const { return Tuple(definition)[0]; }
  Term name() const { return Tuple(definition)[1]; }
  bool exported() const { return Tuple(definition)[2].is_true(); }
  std::span<Term> fields() const { return Tuple(definition).elements().subspan(kFirstField); }
  Term* values() { return &definition + 1; }
};

inline bool is_record_named(Term term, Term module, Term name) {
  return term.is_record() && term.as<Record>().name().same_word(name) && term.as<Record>().module().same_word(module);
}

// With values that the caller fills in.
inline Term allocate_record(Heap& heap, Term definition) {
  Term* words = heap.object(Kind::record, Tuple(definition).arity() - Record::kFirstField + 1);
  words[1] = definition;
  return Term::object(words);
}

// Whether no two of these atoms are the same.
inline bool are_distinct_fields(std::span<const Term> fields) {
  std::vector<uint64_t> words;
  words.reserve(fields.size());
  for (const Term field : fields) words.push_back(field.bits());
  std::sort(words.begin(), words.end());
  return std::adjacent_find(words.begin(), words.end()) == words.end();
}

}  // namespace clause
