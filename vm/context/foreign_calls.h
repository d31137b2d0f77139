// vm/context/foreign_calls.h: what native code needs to call a C function of a NIF library itself.
//
// The first such call of a time slice goes through its builtin, which prepares an environment. Later calls into the
// same library use that one, and go back to C++ only if their outcome is not a plain value.
// Threads: a ForeignFunction never changes. The rest belongs to one scheduler.
#pragma once

#include "vm/context/context.h"

namespace clause {

// On OTP no term's word is 0, and libraries use that for "no term". So they get a word that no Term has instead.
inline constexpr uint64_t kForeignZero = Term::kNilByte | 0x100;

// A builtin with Effects::foreign takes the address of one of these, and then its arguments.
struct ForeignFunction {
  const void* address;                              // takes an environment, a count and the arguments' words
  const void* library_slot;                         // an atomic pointer to its library, which a purge clears
  Result (*finish)(Context& context, Term result);  // ends a call whose outcome is not a plain value
};

// The start of an environment.
struct ForeignState {
  const void* function = nullptr;  // the ForeignFunction that is being called
  Term exception = Term::none();
};

struct PreparedEnvironment {
  void withdraw() { library = this; }  // which no function's library is, even after a purge

  const void* library = this;
  ForeignState* state = nullptr;
};

}  // namespace clause
