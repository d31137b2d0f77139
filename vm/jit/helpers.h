// vm/jit/helpers.h: the C++ that native code calls for what it does not do inline. Each has a builtin's signature;
// the comment lists its arguments, among which a count, a flag or an address travels as a small.
//
// Threads: the one that is running the process.
#pragma once

#include "vm/exec/context.h"

namespace clause::jit::helpers {

Result function_clause(Context& context, const Term* arguments);   // count, arguments...
Result failure(Context& context, const Term* arguments);           // FailureKind, value
Result bad_arithmetic(Context& context, const Term* arguments);    //
Result reraise(Context& context, const Term* arguments);           // raw trace, reason
Result raise_with_class(Context& context, const Term* arguments);  // class, reason, raw trace
Result stacktrace(Context& context, const Term* arguments);        // raw trace
Result catch_value(Context& context, const Term* arguments);       // class, reason, raw trace
Result bad_fun(Context& context, const Term* arguments);           // count, fun, arguments...
Result find_export(Context& context, const Term* arguments);       // module, name, arity; gives an address or none()

Result box(Context& context, const Term* arguments);       // a double's bits
Result to_float(Context& context, const Term* arguments);  // any term
Result clone(Context& context, const Term* arguments);     // an object of terms

Result put_map(Context& context, const Term* arguments);     // count, map, keys and values...
Result put_one(Context& context, const Term* arguments);     // map, key, value
Result update_map(Context& context, const Term* arguments);  // count, map, keys and values...

Result peek_message(Context& context, const Term* arguments);
Result skip_message(Context& context, const Term* arguments);
Result remove_message(Context& context, const Term* arguments);
Result timed_out(Context& context, const Term* arguments);  // timeout
Result reserve_marker(Context& context, const Term* arguments);
Result bind_marker(Context& context, const Term* arguments);   // marker, reference
Result use_marker(Context& context, const Term* arguments);    // reference
Result clear_marker(Context& context, const Term* arguments);  // reference

// A match that fails gives none().
Result match_integer(Context& context, const Term* arguments);  // context, size, unit, flags
Result match_float(Context& context, const Term* arguments);    // context, size, unit, flags
Result match_utf(Context& context, const Term* arguments);      // context, width, flags
Result match_string(Context& context, const Term* arguments);   // context, bitstring
Result part_of(Context& context, const Term* arguments);        // context, start, end
Result make_writable(Context& context, const Term* arguments);  // size hint
Result build_bits(Context& context, const Term* arguments);     // count, address of the segments, values and sizes...

// Each test gives true or none().
Result is_record(Context& context, const Term* arguments);             // term, module, name
Result is_record_accessible(Context& context, const Term* arguments);  // record, scope, module
Result record_field(Context& context, const Term* arguments);          // record, field; gives none() if it is absent
Result get_record_field(Context& context, const Term* arguments);      // Module's address, source, identity, field
Result put_record(Context& context, const Term* arguments);  // count, Module's address, identity, source, fields...

}  // namespace clause::jit::helpers
