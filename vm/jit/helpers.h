// vm/jit/helpers.h: the C++ that native code calls where no other function has a signature that suits it.
//
// Those with a builtin's signature have their arguments listed; a count or an address among them travels as a small.
// Threads: the one that is running the process.
#pragma once

#include "vm/context/context.h"

namespace clause {
struct Export;
}

namespace clause::jit::helpers {

Result function_clause(Context& context, Term arguments);
Result bad_arithmetic(Context& context);
Result bad_fun(Context& context, Term fun, Term arguments);

Term box(Heap& heap, uint64_t bits);
Result to_float(Heap& heap, Term number);
Term clone(Heap& heap, Term object);

Result put_map(Context& context, const Term* arguments);     // count, map, keys and values...
Result update_map(Context& context, const Term* arguments);  // the same

// The bits are known to be there.
Result match_integer(Heap& heap, Term context, Term bits, uint32_t flags);
Term match_float(Heap& heap, Term context, Term bits, uint32_t flags);
Term part_of(Heap& heap, Term context, Term start, Term end);
Result build_bits(Context& context, const Term* arguments);  // count, address of the segments, values and sizes...

// Each test gives true or none().
Term match_string(Term context, Term bitstring);
Term is_record(Term term, Term module, Term name);
Term is_record_accessible(Term record, Term scope, Term module);

Result get_record_field(Context& context, const Term* arguments);  // Module's address, source, identity, field
Result put_record(Context& context, const Term* arguments);  // count, Module's address, identity, source, fields...

// The exports that have lately been called by name. Native code looks in one slot, and calls find_export() if another
// is there, which gives the export's address or none().
struct ExportCache {
  static constexpr uint64_t kSlots = 2048;
  static constexpr int64_t kNameFactor = 31;
  // The slot's offset in bytes is (module + name * kNameFactor + arity_term(arity)) & kMask, taken as words.
  static constexpr uint64_t kMask = (kSlots - 1) * sizeof(Export*);
  static constexpr uint64_t arity_term(uint32_t arity) { return uint64_t{arity} * 521 * sizeof(Export*); }

  static inline constinit std::atomic<const Export*> slots[kSlots] = {};
};
Term find_export(Term module, Term name, uint32_t arity);

}  // namespace clause::jit::helpers
