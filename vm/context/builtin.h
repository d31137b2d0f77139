// vm/context/builtin.h: how a C++ function becomes an Erlang one. A builtin is a typed function and one row in the
// same file:
//
//   Result element(Context&, SmallInt index, Tuple tuple) { ... }
//   constexpr Builtin kBuiltins[] = {builtin<element>("erlang", "element")};
//   const BuiltinTable table(kBuiltins);
//
// The first parameter is a Context& or a Process&. Each other is a Term, or a type with `static bool accepts(Term)`
// and a constructor from Term. The arity, and badarg for an argument of the wrong type, follow from the signature.
// An error gets the builtin's frame, arguments and error_info in its stack trace without more ado.
#pragma once

#include <utility>

#include "vm/context/context.h"

namespace clause {

using BuiltinFunction = Result (*)(Context& context, const Term* arguments);

// What a builtin may do, besides reading its arguments, allocating, and giving a value or an error.
enum class Effects : uint8_t {
  any,      // such as yield, call another function, collect garbage, or look at the stack
  local,    // none of those, so native code calls it in line and keeps its registers
  foreign,  // as `any`, but native code may call the C function behind it itself; see foreign_calls.h
};

struct Builtin {
  const char* module;
  const char* name;
  uint32_t arity;
  BuiltinFunction function;
  Effects effects = Effects::any;
};

// Makes its rows known to the VM. One at namespace scope in each file of builtins.
class BuiltinTable {
public:
  explicit BuiltinTable(std::span<const Builtin> table) noexcept : rows(table), next(std::exchange(first, this)) {}

  static inline const BuiltinTable* first = nullptr;
  std::span<const Builtin> rows;
  const BuiltinTable* next;
};

struct SmallInt {
  static bool accepts(Term term) { return term.is_small(); }
  explicit SmallInt(Term term) : value(term.as_small()) {}
  int64_t value;
};

// A small integer that is not negative.
struct Natural {
  static bool accepts(Term term) { return term.is_small() && term.as_small() >= 0; }
  explicit Natural(Term term) : value(static_cast<size_t>(term.as_small())) {}
  size_t value;
};

struct Boolean {
  static bool accepts(Term term) { return term.is_boolean(); }
  explicit Boolean(Term term) : value(term.is_true()) {}
  bool value;
};

// A term that has passed one of Term's type tests.
template <bool (Term::*Test)() const>
struct Checked : Term {
  static bool accepts(Term term) { return (term.*Test)(); }
  explicit Checked(Term term) : Term(term) {}
  Term term() const { return *this; }
};
using Atom = Checked<&Term::is_atom>;
using List = Checked<&Term::is_list>;  // perhaps improper
using LocalPid = Checked<&Term::is_local_pid>;

namespace detail {

template <class Parameter>
bool accepts(Term term) {
  if constexpr (std::is_same_v<Parameter, Term>) {
    return true;
  } else {
    return Parameter::accepts(term);
  }
}

template <auto Function>
struct Adapter;

template <class Self, class... Parameters, Result (*Function)(Self&, Parameters...)>
struct Adapter<Function> {
  static constexpr uint32_t kArity = sizeof...(Parameters);

  static Result call(Context& context, const Term* arguments) {
    return spread(context, arguments, std::index_sequence_for<Parameters...>());
  }

  template <size_t... Index>
  static Result spread(Context& context, [[maybe_unused]] const Term* arguments, std::index_sequence<Index...>) {
    if (!(accepts<Parameters>(arguments[Index]) && ...)) return badarg();
    return Function(static_cast<Self&>(context), Parameters(arguments[Index])...);
  }
};

}  // namespace detail

template <auto Function>
constexpr Builtin builtin(const char* module, const char* name, Effects effects = Effects::any) {
  return {module, name, detail::Adapter<Function>::kArity, &detail::Adapter<Function>::call, effects};
}

}  // namespace clause
