// vm/code/records.h: what the instructions for native records do.
//
// Threads: the one that owns the heap.
#pragma once

#include <optional>
#include <span>

#include "vm/context/context.h"
#include "vm/data/record_layout.h"

namespace clause {

class Module;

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
