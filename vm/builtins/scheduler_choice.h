// vm/builtins/scheduler_choice.h: the value of `scheduler`, as a process flag or a spawn option.
//
// OTP binds the process to that scheduler, or to none for zero. Clause checks the number, and binds no process.
#pragma once

#include "vm/context/builtin.h"
#include "vm/scheduler/system.h"

namespace clause {

inline bool is_scheduler_choice(Term term) {
  return Natural::accepts(term) && Natural(term).value <= scheduler_count();
}

}  // namespace clause
