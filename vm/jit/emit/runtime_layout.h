// vm/jit/emit/runtime_layout.h: where native code finds the fields of the Context and the Machine.
#pragma once

#include "vm/context/machine.h"
#include "vm/jit/emit/assembler.h"
#include "vm/jit/ir/layout.h"

#pragma GCC diagnostic ignored \
    "-Winvalid-offsetof"  // these classes have bases or virtual functions, but no virtual base

#define CLAUSE_IN_CONTEXT(field) \
  Address { kConvention.context, offsetof(Context, field) }
#define CLAUSE_IN_MACHINE(machine, field) \
  Address { machine, offsetof(Machine, field) }

namespace clause::jit {

inline Address operator+(Address address, size_t bytes) {
  address.offset += static_cast<int32_t>(bytes);
  return address;
}

// Each of these takes a register that holds the Machine's address.
inline Address x_register(Register machine, size_t index) {
  return CLAUSE_IN_MACHINE(machine, x) + index * sizeof(Term);
}
inline Address saved_general(Register machine, size_t index) {
  return CLAUSE_IN_MACHINE(machine, saved) + index * sizeof(Term);
}
inline Address saved_float(Register machine, size_t index) {
  return CLAUSE_IN_MACHINE(machine, saved_floats) + index * sizeof(double);
}

inline Address word_of(Register object, size_t index) { return {object, offset_of_word(index)}; }

inline void switch_to_native_stack(Assembler& code, Register machine) {
  if (kConvention.shares_stack_pointer) code.load(kConvention.stack, CLAUSE_IN_MACHINE(machine, native_stack));
}

// gates.cpp: the three steps of Gates::builtin. The first two need the Machine in the second scratch register. The call
// is of the function or, if that is null, of the first scratch register, where the last step finds the result.
void write_start_of_builtin(Assembler& code);
void write_call_of_builtin(Assembler& code, const void* function, Label no_value);
void write_end_of_builtin(Assembler& code, Label wants_collection);

inline void branch_if_collection_wanted(Assembler& code, Label to) {
  code.branch(Condition::not_equal, CLAUSE_IN_CONTEXT(heap.wants_collection), Width::bits8, 0, to);
}

}  // namespace clause::jit
