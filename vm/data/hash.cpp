// vm/data/hash.cpp: the hash behind maps and tables.
#include "vm/data/hash.h"

#define XXH_INLINE_ALL  // most keys are so short that the calls would cost more than the hashing
#include <xxhash.h>

#include <vector>

#include "vm/data/bitstrings.h"
#include "vm/data/work_stack.h"
#include "vm/memory/long_walk.h"
#include "vm/term/callable.h"

namespace clause {
namespace {

// Cheap, and only good enough because mix_bits() comes last.
uint64_t absorb(uint64_t state, uint64_t word) {
  constexpr uint64_t kMultiplier = 0x9fb21c651e98df25;
  state = (state ^ word) * kMultiplier;
  return state ^ state >> 29;
}

[[gnu::noinline]] uint64_t hash_ragged_bits(Term bitstring) {
  const BitView bits = BitView::of(bitstring);
  std::vector<uint8_t> bytes(bytes_for(bits.size) + sizeof(uint64_t));
  copy_bits(bytes.data(), 0, bits);
  return XXH3_64bits(bytes.data(), bytes_for(bits.size)) + bits.size % 8;
}

uint64_t hash_bits(Term bitstring) {
  const BitView bits = BitView::of(bitstring);
  if ((bits.start | bits.size) % 8 != 0) return hash_ragged_bits(bitstring);
  return XXH3_64bits(bits.data + bits.start / 8, bits.size / 8);
}

uint64_t hash_fun_target(const Callable& target) {
  const uint64_t module = absorb(target.arity, stable_word(target.module_name));
  if (target.type == Callable::Type::exported) return absorb(module, stable_word(target.name));
  const auto& lambda = static_cast<const Lambda&>(target);
  return absorb(module, uint64_t{lambda.index} << 32 | lambda.old_unique);
}

struct Run {
  const Term* next;
  const Term* end;
};

// Hashes what an object holds besides terms, and gives the terms in `rest`.
[[gnu::always_inline]] inline uint64_t hash_shell(Term object, Run& rest) {
  const Term header = object.words()[0];
  const Term* end = object.words() + 1 + header.header_size();
  rest = {end, end};
  switch (header.header_kind()) {
    case Kind::slice:
    case Kind::match_context:
    case Kind::heap_bits: return hash_bits(object);
    case Kind::reference:
    case Kind::resource: return reference_number(object).bits() | Term::kObjectTag;
    case Kind::big:
    case Kind::floating: return XXH3_64bits(object.words(), (header.header_size() + 1) * sizeof(Term));
    case Kind::external_reference:
      // Zeros at its end make no difference to a reference.
      rest.next = object.words() + 1;
      while (rest.end[-1].same_word(Term::small(0))) --rest.end;
      return static_cast<uint64_t>(Kind::external_reference);
    case Kind::fun: rest.next = object.words() + 2; return hash_fun_target(*object.as<Fun>().target);
    default:
      // This covers maps, because their shape follows from their keys.
      rest.next = object.words() + 1;
      return header.bits();
  }
}

constexpr uint64_t kSeed = 0x2545f4914f6cdd1d;

[[gnu::noinline]] uint64_t hash_run(uint64_t state, const Term* first, const Term* end) {
  Run run{first, end};
  WorkStack<Run> pending;
  LongWalk walk({run.next, run.end}, LongWalk::Purpose::read);
  for (;;) {
    while (run.next == run.end) {
      if (pending.empty()) return mix_bits(state);
      run = pending.pop();
    }
    Term part = *run.next++;
    walk.count(1);
    for (; part.is_cons() && part.head().is_immediate(); part = part.tail()) {
      walk.count(1);
      state = absorb(state + Term::kConsTag, stable_word(part.head()));
    }
    if (part.is_immediate()) {
      state = absorb(state, stable_word(part));
      continue;
    }
    if (run.next != run.end) pending.push(run);
    if (part.is_cons()) {
      run = {part.cell(), part.cell() + 2};
      state = absorb(state, Term::kConsTag);
    } else {
      state = absorb(state, hash_shell(part, run));
    }
  }
}

}  // namespace

uint64_t hash_term_slow(Term term) {
  if (term.is_tuple()) {
    // Many keys are tuples of immediates, which need no stack.
    uint64_t state = absorb(kSeed, term.words()->bits());
    Run run{term.words() + 1, term.words() + 1 + Tuple(term).arity()};
    for (; run.next != run.end && run.next->is_immediate(); ++run.next) state = absorb(state, stable_word(*run.next));
    return run.next == run.end ? mix_bits(state) : hash_run(state, run.next, run.end);
  }
  if (term.is_immediate()) return hash_immediate(term);
  if (term.is_bitstring()) return hash_bits(term);
  const Term whole[] = {term};
  return hash_run(kSeed, whole, whole + 1);
}

}  // namespace clause
