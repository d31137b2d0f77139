// vm/term/callable.h: the three things that code can call: a function, an export, and a fun's lambda.
//
// Threads: any. Exports and lambdas are never freed, so a fun may be kept anywhere. A function goes with its module,
// once that is purged and no stack refers to it (process/purging.h).
#pragma once

#include <array>
#include <atomic>

#include "vm/term/term.h"

// The entry of whatever has no native code. It is code only where there is a JIT.
extern "C" const char clause_call_gate[];

namespace clause {

class Module;
struct Builtin;
struct Function;
struct Lambda;
struct Routine;

// A copy of a function such as the loop of lists:foldl/3, compiled for one lambda as its fun (jit/fun_loops.h).
struct FunLoop {
  const void* entry = nullptr;
  uint64_t number = 0;  // the function's loop_number
};
inline constexpr FunLoop kNoFunLoop;

struct Callable {
  enum class Type : uint8_t { function, exported, lambda };

  Callable(Type callable_type, Term module_atom, Term name_atom, uint32_t argument_count);

  // Where native code jumps: to more native code, or to a gate that leads to the interpreter.
  mutable std::atomic<const void*> entry;
  mutable std::atomic<const FunLoop*> loop{&kNoFunLoop};  // only a lambda gets one, but any fun's target is asked
  Term module_name;
  Term name;
  uint32_t arity;  // of a lambda: without its free variables
  Type type;
};

struct Function : Callable {
  Function(Module& owner, uint32_t function_index);

  Module& module;
  uint32_t index;
  mutable std::atomic<bool> claimed{false};          // by a thread that will compile it, or has found that it cannot
  mutable std::atomic<uint8_t> times_hot{0};         // each is half the calls that the JIT waits for
  mutable std::atomic<uint8_t> fun_argument{0};      // if it loops over a fun: which argument that is, plus one
  mutable std::atomic<uint8_t> samples{0};           // preemptions of it, as the fun of such a loop
  mutable std::atomic<uint32_t> loop_number{0};      // if it loops over a fun: one that no other function ever has
  mutable std::atomic<uint32_t> calls{0};            // in the interpreter; a racy count is good enough
  mutable std::atomic<Routine*> routine{nullptr};    // decoded at its first call
  mutable std::atomic<const void*> native{nullptr};  // once it is hot
};

// Module:Name/Arity, whichever version of the module is current.
struct Export : Callable {
  Export(Term module_atom, Term name_atom, uint32_t argument_count)
      : Callable(Type::exported, module_atom, name_atom, argument_count) {}

  const Builtin* builtin = nullptr;  // wins over a function
  std::atomic<const Function*> function{nullptr};
};

struct Lambda : Callable {
  using Callable::Callable;

  std::atomic<const Function*> function{nullptr};  // null if its code has been purged, or was never loaded
  uint32_t free_count = 0;
  uint32_t index = 0;
  uint32_t old_unique = 0;
  std::array<uint8_t, 16> md5{};  // the module's
};

// vm/code implements the rest.

// Makes the entry if there is none. The arity is at most 255.
Export& export_of(Term module, Term name, uint32_t arity);
// The same for a fun that the program makes or decodes. Entries are never freed, so a new one may be refused.
const Export& export_for_fun(Term module, Term name, uint32_t arity);
const Export* find_export(Term module, Term name, uint32_t arity);
// Modules load lazily, so a function may exist before its export does. This loads the module to find out.
bool is_known_function(Term module_name, Term name, uint32_t arity);

// The lambda that an external term names, loading its module from the program if need be.
const Lambda& lambda_of(Term module, const std::array<uint8_t, 16>& md5, uint32_t index, uint32_t old_unique,
                        uint32_t arity, uint32_t free_count);

}  // namespace clause
