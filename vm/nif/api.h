// vm/nif/api.h: OTP's erl_nif.h, and what Clause puts behind its opaque types. An ERL_NIF_TERM is a Term's word,
// but for the integer 0.
//
// The header may be that of any supported release, so what later ones added is declared here too.
// Threads: an environment is used by one thread at a time.
#pragma once

#include <erl_nif.h>

#include <cstring>
#include <string>

#include "vm/context/foreign_calls.h"
#include "vm/memory/heap.h"
#include "vm/support/refusal.h"
#include "vm/term/atoms.h"

#if ERL_NIF_MINOR_VERSION < 17
enum ErlNifOption : int { ERL_NIF_OPT_DELAY_HALT = 1, ERL_NIF_OPT_ON_HALT, ERL_NIF_OPT_ON_UNLOAD_THREAD };
#endif

namespace clause {
class Process;
}

namespace clause::nif {

inline constexpr int kMajorVersion = 2, kMinorVersion = 18;
inline constexpr int kErtsMajorVersion = 17;  // that of OTP 29

class Account;
class Library;
struct Nif;

using Body = ERL_NIF_TERM (*)(ErlNifEnv*, int, const ERL_NIF_TERM*);

// A branch, unlike a conditional move, does not delay the common value.
inline ERL_NIF_TERM replaced(ERL_NIF_TERM word, ERL_NIF_TERM rare, ERL_NIF_TERM replacement) {
  if (word != rare) [[likely]] {
    return word;
  }
  asm("");
  return replacement;
}

inline Term term_of(ERL_NIF_TERM word) { return Term::from_bits(replaced(word, kForeignZero, 0)); }
inline ERL_NIF_TERM word_of(Term term) { return replaced(term.bits(), 0, kForeignZero); }

Term tuple_of_words(Heap& heap, std::span<const ERL_NIF_TERM> words);

// The copy is garbage to the heap, and lasts until that is next collected.
const ERL_NIF_TERM* copy_as_words(Heap& heap, std::span<const Term> terms);

// The terms' own memory, unless there is a 0 among them.
inline const ERL_NIF_TERM* words_of(Heap& heap, std::span<const Term> terms) {
  for (const Term term : terms) {
    if (term.bits() == 0) return copy_as_words(heap, terms);
  }
  return reinterpret_cast<const ERL_NIF_TERM*>(terms.data());
}

// For the many functions that give a term through a pointer, and whether there was one.
inline int give(Term term, ERL_NIF_TERM* out) {
  if (!term.is_none()) *out = word_of(term);
  return term.is_none() ? 0 : 1;
}

// The names in a library's tables are Latin-1, and the text of an atom is UTF-8.
std::string atom_text_of_latin1(std::string_view text);

// What enif_schedule_nif() has asked for.
struct NextStep {
  Body body = nullptr;
  int flags = 0;
  Term arguments = Term::nil();  // a tuple
};

}  // namespace clause::nif

// NOLINTNEXTLINE(readability-identifier-naming): erl_nif.h names it
struct enif_environment_t : clause::ForeignState {
  // As an aggregate it would first be zeroed whole, at each call.
  explicit enif_environment_t(clause::Heap& its_heap, clause::nif::Library* its_library = nullptr,
                              clause::Term its_pid = clause::Term::none(), clause::Process* its_process = nullptr,
                              clause::nif::Account* its_account = nullptr)
      : heap(its_heap), library(its_library), pid(its_pid), process(its_process), account(its_account) {}

  clause::Heap& heap;  // never collected while foreign code runs
  clause::nif::Library* library;
  clause::Term pid;               // the calling process, if there is one
  clause::Process* process;       // the same, but only on its scheduler
  clause::nif::Account* account;  // that pays for enif_alloc(); of `process`, once it has been needed
  clause::nif::NextStep next;
};

namespace clause::nif {

inline ERL_NIF_TERM raise_in(ErlNifEnv* environment, Term reason) {
  environment->exception = reason;
  return word_of(Term::none());
}

inline ERL_NIF_TERM raise_badarg_in(ErlNifEnv* environment) { return raise_in(environment, "badarg"_atom); }

// Surrounds every call into a library. No Refusal may be thrown through its frames.
class ForeignCall {
public:
  explicit ForeignCall(ErlNifEnv& environment) : outer_(std::exchange(current_, &environment)) {}
  ForeignCall(const ForeignCall&) = delete;
  ForeignCall& operator=(const ForeignCall&) = delete;
  ~ForeignCall() { current_ = outer_; }

  // Null outside any.
  static ErlNifEnv* current() {
    return current_ == nullptr && lasting_ != nullptr && lasting_->function != nullptr ? lasting_ : current_;
  }

  // From now on, this thread is also in a call whenever that environment names a function. It saves native code from
  // making one of these objects.
  static void follow(ErlNifEnv& environment) {
    lasting_ = &environment;
    RefusalScope::forbid_while_set(&environment.function);
  }

private:
  static inline constinit thread_local ErlNifEnv* lasting_ = nullptr;
  static inline constinit thread_local ErlNifEnv* current_ = nullptr;
  ErlNifEnv* const outer_;
  const RefusalScope scope_{Refusals::forbidden};
};

// Calls a library's callback, with an environment that belongs to no process.
template <class Callback>
void call_back(Library* library, Callback callback) {
  Heap scratch;
  ErlNifEnv environment{scratch, library};
  const ForeignCall call(environment);
  callback(&environment);
}

}  // namespace clause::nif
