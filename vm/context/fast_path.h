// vm/context/fast_path.h: C++ that answers the usual calls of one of OTP's library functions.
//
// A fast path runs as a guard at the entry of the function, in both tiers. If it gives a value, that is the function's
// result. If it declines, OTP's own code runs from the start: so errors, rare options and inputs that are long enough
// to need yielding all stay OTP's. It has no effect but to allocate and to charge for its work.
//
//   constexpr Builtin kFastPaths[] = {builtin<flatten>("lists", "flatten")};
//   const FastPathTable table("do_flatten", kFastPaths);
//
// Threads: the one that is running the process.
#pragma once

#include "vm/context/builtin.h"

namespace clause {

// A parameter that does not accept its argument declines too.
inline Result decline() { return badarg(); }

// Makes its rows known to the VM. They apply only to a module that has a function named `private_function`, which tells
// OTP's module from a mock or from another of the same name.
class FastPathTable {
public:
  FastPathTable(const char* private_function, std::span<const Builtin> table) noexcept
      : witness(private_function), rows(table), next(std::exchange(first, this)) {}

  static inline const FastPathTable* first = nullptr;
  const char* witness;
  std::span<const Builtin> rows;
  const FastPathTable* next;
};

}  // namespace clause
