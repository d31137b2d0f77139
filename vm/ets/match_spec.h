// vm/ets/match_spec.h: match specifications, compiled to short programs and run against a table's objects.
//
// A head becomes a list of tests that fill registers; the guards and the body become code for a stack of terms.
// Threads: a MatchSpec never changes once compiled, so any number may run it, each with its own Matcher.
#pragma once

#include <string>

#include "vm/context/builtin.h"
#include "vm/data/work_stack.h"
#include "vm/ets/row.h"
#include "vm/memory/references.h"
#include "vm/memory/refusable.h"

namespace clause::ets {

// Looks at word `offset` of the tuple or list cell in register `parent`.
struct HeadTest {
  enum class Type : uint8_t {
    bind,       // puts it in `target`
    repeat,     // it must be the same as `target`
    constant,   // it must be the same as `operand`
    tuple,      // it must have the header `operand`; goes to `target`
    cons,       // it must be a list cell; goes to `target`
    map,        // it must be a map
    map_value,  // a map that must have the key `operand`; `target` becomes the parent of the value, at offset 0
  };
  Type type;
  uint32_t parent;
  uint32_t offset;
  uint32_t target;
  Term operand;
};

enum Outcomes : uint8_t { kLess = 1, kEqual = 2, kGreater = 4 };

struct Operation {
  enum class Type : uint8_t {
    constant,     // pushes `operand`
    variable,     // pushes register `number`
    object,       // pushes the whole object
    keep_object,  // the same, for the result
    keep,         // the top term is bound for the result, so it must not point into a row or the specification
    tuple,        // these four replace the top `number` terms by one
    list,         //   (the last is the tail)
    map,
    call,
    compare,   // replaces the top two terms by whether their order is among the Outcomes in `number`
    leave_if,  // if the top term is the boolean `operand`, goes to label `number`; if the other one, drops it
    require,   // pops a guard's value
  };
  Type type;
  uint32_t number = 0;
  Term operand = Term::nil();
  BuiltinFunction function = nullptr;
};

struct MatchClause {
  Term head, guards, body;  // as written
  uint32_t tests_end, guards_end, body_end;
};

// Gives a function that only tracing has, or null.
using ActionFinder = BuiltinFunction (*)(Term name, std::span<const Term> arguments, bool in_body);

// Points into the term that it was compiled from, which must outlive it and not move.
struct MatchSpec {
  // Leaves `error` empty if the term is a valid specification. With actions it is one for tracing, whose bodies may be
  // empty and are run for their effects.
  explicit MatchSpec(Term source, ActionFinder find_action = nullptr);

  // Most specifications are short and compiled for one call, which then allocates nothing.
  WorkStack<MatchClause, 4> clauses;
  WorkStack<HeadTest, 16, RefusableAllocator<HeadTest>> tests;
  WorkStack<Operation, 16, RefusableAllocator<Operation>> operations;
  WorkStack<uint32_t, 4> labels;
  uint32_t registers = 1;
  std::string error;
};

// What ets:match_spec_compile/1 gives: a specification with its own copy of the source.
struct CompiledSpec final : Resource {
  explicit CompiledSpec(Term term) : source(term), spec(source.term()) {}
  const Parcel source;
  const MatchSpec spec;
};

// What erlang:match_spec_test/3 gives if the specification is invalid or has no clause; else none().
Term refusal_of_test(Heap& heap, const MatchSpec& spec);

// The function that {Name, Argument...} calls; null if there is none.
BuiltinFunction find_match_function(Term name, size_t arity);

class Matcher {
public:
  // A borrowed result may point into the object and the specification; a kept one is wholly in the process's heap.
  enum class Results : uint8_t { borrowed, kept };

  Matcher(Context& context, const MatchSpec& spec, Results results);

  // The value of the first clause that matches, or none(). An object that is not in a row must be in the heap.
  Term run(const Row& row) { return run(row.term(), &row); }
  Term run(Term object, const Row* row = nullptr);

private:
  bool passes(std::span<const HeadTest> tests);
  Term evaluate(uint32_t begin, const MatchClause& clause, const Row* row);

  Context& context_;
  const MatchSpec& spec_;
  const bool keeps_;
  Term object_ = Term::nil();
  WorkStack<Term, 64> room_;
  Term* const workspace_;  // the registers, then the stack
};

}  // namespace clause::ets
