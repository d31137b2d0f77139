// vm/context/context.h: the part of a process that running code needs: heap, stack, reductions and dictionary. Process
// derives from it; most builtins need no more than this.
//
// Threads: a context belongs to the thread that is running its process.
#pragma once

#include <initializer_list>
#include <span>

#include "vm/context/dictionary.h"
#include "vm/memory/heap.h"
#include "vm/scheduler/runnable.h"
#include "vm/term/result.h"

namespace clause {

class RootVisitor;
struct Callable;
struct Machine;

// Frames, growing downwards; frames.h gives their layout. It holds no pointer into itself, so it can be moved.
class Stack {
public:
  // Native code may use this many words below the limit without checking, for return addresses.
  static constexpr size_t kRedZone = 2;

  Stack() = default;
  Stack(const Stack&) = delete;
  Stack& operator=(const Stack&) = delete;
  ~Stack();

  // Makes room for that many more words, which may move the stack.
  void reserve(size_t words) {
    if (pointer - limit < static_cast<ptrdiff_t>(words)) [[unlikely]] {
      grow(words);
    }
  }
  void shrink(size_t spare_words);
  size_t used() const { return static_cast<size_t>(base - pointer); }
  size_t capacity() const { return static_cast<size_t>(base - limit); }

  Term* pointer = nullptr;
  Term* limit = nullptr;
  Term* base = nullptr;

private:
  void grow(size_t words);
  void resize(size_t words);
};

class Context {
public:
  Context() = default;
  Context(const Context&) = delete;
  Context& operator=(const Context&) = delete;

  // Accounts for a builtin's work. A reduction is about what one function call costs: a few nanoseconds.
  void charge(size_t work) { reductions -= static_cast<int64_t>(work); }

  // A builtin returns what these return.
  Result raise(Term exception_class, Term reason);
  Result error(Term reason) { return raise("error"_atom, reason); }
  // `cause` goes into the error_info map, for erl_erts_errors and its kin.
  Result error_with_cause(Term reason, Term cause);
  Result bad_option();
  // The trace shows this {Module, Name, Arguments} in place of the builtin.
  Result badarg_in_call(Term call);
  // The callee's result becomes the builtin's. The process is preempted first if it has no reductions left, so a
  // builtin with much to do yields by calling itself, or a private builtin, with its state as the arguments.
  Result tail_call(const Callable& target, std::span<const Term> arguments);
  Result tail_call(Term module, Term function, std::initializer_list<Term> arguments);
  // As tail_call, but run() first returns Stop::paused, and makes the call when the process next runs.
  Result pause_then_call(const Callable& target, std::span<const Term> arguments);
  Result pause_then_call(Term module, Term function, std::initializer_list<Term> arguments);
  // For a process that has been killed: run() returns Stop::killed at once, and no handler runs.
  static Result stop() { return Result::action(Result::Action::stop); }

  // The terms in this heap that the process holds outside its stack: dictionary, examined messages and so on.
  virtual void visit_roots(RootVisitor& visitor) = 0;
  // Called after each collection, to enforce max_heap_size. Returns false if it killed the process.
  virtual bool survives_collection() = 0;
  // The bounds, in words, within which the collector sizes the nursery.
  struct NurseryBounds {
    size_t minimum, maximum;
  };
  virtual NurseryBounds nursery_bounds() const = 0;

  Heap heap;
  Stack stack;
  int64_t reductions = 0;      // left in this time slice; may fall below zero
  Term id = Term::nil();       // the pid
  Machine* machine = nullptr;  // while it runs
  Dictionary dictionary;

protected:
  ~Context() = default;
};

}  // namespace clause
