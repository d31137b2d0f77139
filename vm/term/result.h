// vm/term/result.h: what a builtin or a slow path gives back: a term, or what is to happen instead. One word, so that
// native code gets it in a register.
#pragma once

#include "vm/term/atoms.h"

namespace clause {

class [[nodiscard]] Result {
public:
  enum class Action : uint8_t {
    fail = 1,   // raise an error whose reason is an atom
    raise,      // raise the exception that the context holds
    tail_call,  // call the function that the context holds
    pause,      // the same, but first return to the scheduler
    stop,       // the process has been killed: run no more of its code
  };

  Result(Term value) : word_(value) {}
  static Result action(Action action, uint32_t atom_index = 0) {
    return Term::from_bits(uint64_t{atom_index} << 16 | static_cast<uint64_t>(action) << 8 | Term::kMarkByte);
  }

  bool ok() const { return (word_.bits() & 0xff) != Term::kMarkByte; }
  Term value() const { return word_; }
  Action action() const { return static_cast<Action>(word_.bits() >> 8 & 0xff); }
  Term failure_reason() const { return Term::atom(static_cast<uint32_t>(word_.bits() >> 16)); }

private:
  Term word_;
};

inline Result fail(Term atom) { return Result::action(Result::Action::fail, atom.atom_index()); }
inline Result badarg() { return fail("badarg"_atom); }
inline Result badarith() { return fail("badarith"_atom); }
inline Result system_limit() { return fail("system_limit"_atom); }

}  // namespace clause
