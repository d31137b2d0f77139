// vm/jit/emit/gates.h: the shared code by which native code is entered and left.
//
// "First" and "second" are the scratch registers of the Convention.
// Threads: any; the gates never change once made.
#pragma once

#include "vm/context/machine.h"

namespace clause::jit {

// Why native code has been left.
enum class Leaving : uint8_t {
  call,             // as Next
  resume,           //
  wait,             //
  preempt,          //
  act_at_site,      // as Next::act, for the Site on top of the stack
  act_for_builtin,  // as Next::act, for machine.builtin, which was called as a function
  side_exit,        // with the registers saved, the exit's number in machine.result and its code in machine.target
};

struct Gates {
  Leaving (*enter)(Context& context, const void* address);

  // These are jumped to.
  const void* call;       // as Callable::entry is
  const void* leave;      // with the Leaving in the first
  const void* side_exit;  // with its number in the first, and the CompiledCode in the second
  const void* forward;    // to make the call that a builtin has asked for, in its place

  // These call the first, with the Machine in the second and the arguments in its X registers. They keep no register,
  // and give x0; or they leave native code, if the Result is no value. Where the builtin asks for a call, `builtin`
  // makes it, and `last_builtin` gives none(), for the function to jump to `forward`.
  const void* builtin;
  const void* last_builtin;
  // The rest of `builtin`, for code that has its first part in line.
  const void* builtin_gave_no_value;
  const void* builtin_wants_collection;

  // These keep every register.
  const void* collect;           // with a value in the first
  const void* raise_or_collect;  // with a Result in the first
  const void* reserve;           // makes room on the heap for as many words as the first says
  const void* grow_stack;
};

// Made at first use. Null if there is no executable memory.
const Gates* gates();

}  // namespace clause::jit
