// vm/term/records.h: native records. A record carries the definition that it was made from, so it outlives any change
// to its module.
//
// Threads: the one that owns the heap.
#pragma once

#include <optional>
#include <span>

#include "vm/exec/context.h"

namespace clause {

class Module;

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
bool are_distinct_fields(std::span<const Term> fields);

// The index of a record in the module's image, or empty.
std::optional<size_t> find_record_declaration(const Module& module, Term name);

// Raises {Reason, {{Module, Name}, Field}}.
Result field_error(Context& context, Term reason, Term module, Term name, Term field);

// Whether code in `current_module` may look into a record. `scope` is external or auto_local.
bool is_record_accessible(Term record, Term scope, Term current_module);

// The value, or none().
Term record_field(Term record, Term field);

// `identity` is as in the instruction set: a name in the current module, {Module, Name}, or '_'.
Result get_record_field(Context& context, const Module& current, Term source, Term identity, Term field);

// A copy of any record, with other values in some fields. Fields and values alternate.
Result update_record(Context& context, Term record, std::span<const Term> fields_and_values);

// Updates `source`, or creates a record if that is [].
Result put_record(Context& context, const Module& current, Term identity, Term source,
                  std::span<const Term> fields_and_values);

}  // namespace clause
