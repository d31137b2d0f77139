// vm/nif/calls.h: calls a NIF, on its process's scheduler or on a dirty thread.
//
// A function that a library replaces gets a new routine, which only passes its Nif and its arguments to one builtin.
// Both tiers run that like any other code, and the JIT inlines it into its callers.
// Threads: the one that is running the process.
#pragma once

#include "vm/nif/api.h"
#include "vm/term/callable.h"

namespace clause::nif {

struct Nif : ForeignFunction {
  Nif(const Function& its_function, Body its_body, int its_flags, const std::atomic<Library*>& its_library);

  const Function& function;
  Body body;
  int flags;                             // zero, or the kind of dirty thread
  const std::atomic<Library*>& library;  // null once the module has been purged
};

// Null unless a scheduler is calling one in that environment.
inline const Nif* nif_of(const ErlNifEnv& environment) { return static_cast<const Nif*>(environment.function); }

// The builtin that calls it, once its library is loaded. That takes the Nif's address, and then its arguments.
const Export& builtin_for(const Nif& nif);

// Zero, or the flag of a kind of dirty thread.
inline bool is_valid_flags(int flags) {
  return flags == 0 || flags == ERL_NIF_DIRTY_JOB_CPU_BOUND || flags == ERL_NIF_DIRTY_JOB_IO_BOUND;
}

}  // namespace clause::nif
