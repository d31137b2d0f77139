// vm/jit/translate/calls.h: what the translations of calls and of builtins ask of each other.
//
// Threads: the one that is compiling.
#pragma once

#include "vm/jit/translate/translations.h"

namespace clause::jit {

// A call of a builtin, by a Guard or by any kind of call.
struct BuiltinCall {
  const Export& builtin;
  Values arguments;
  MaybePosition label;  // where a Guard goes instead of raising
};

// calls.cpp: gives the current guard or call its result.
void deliver(Builder& builder, const Value& result);

// intrinsics.cpp: gives false, having added nothing, if the builtin must be called through its gate.
bool try_in_line(Builder& builder, const BuiltinCall& call);

// maps.cpp: as the rows of intrinsics.cpp.
enum class Lookup : uint8_t { value_or_failure, value_or_default, ok_or_error, presence };
void look_up(Builder& builder, Values arguments, const Exit& failure, Lookup form);
void put_key(Builder& builder, Values arguments, const Exit& failure);

}  // namespace clause::jit
