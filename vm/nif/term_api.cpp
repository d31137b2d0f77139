// vm/nif/term_api.cpp: the types of terms, their order and hashes, and numbers, tuples and lists.
//
// Threads: any, each with its own environment.
#include <algorithm>
#include <cmath>
#include <concepts>
#include <utility>

#include "vm/data/compare.h"
#include "vm/data/hash.h"
#include "vm/data/integers.h"
#include "vm/data/lists.h"
#include "vm/memory/references.h"
#include "vm/nif/api.h"

namespace clause::nif {
namespace {

template <class Integer>
int store_if_in_range(std::integral auto value, Integer* out) {
  if (!std::in_range<Integer>(value)) return 0;
  *out = static_cast<Integer>(value);
  return 1;
}

// Apart, so that reading a small integer needs no stack frame.
template <class Integer>
[[gnu::noinline]] int get_large_integer(ERL_NIF_TERM word, Integer* out) {
  const Term term = term_of(word);
  if (const auto value = to_int64(term)) return store_if_in_range(*value, out);
  const auto value = to_uint64(term);
  return value ? store_if_in_range(*value, out) : 0;
}

template <class Integer>
int get_integer(ERL_NIF_TERM word, Integer* out) {
  // The word that stands for 0 does not look like a small integer, and so goes the long way.
  if (const Term term = Term::from_bits(word); term.is_small()) [[likely]] {
    return store_if_in_range(term.as_small(), out);
  }
  return get_large_integer(word, out);
}

[[gnu::noinline]] ERL_NIF_TERM word_of_large_integer(ErlNifEnv* env, int64_t value) {
  return word_of(make_integer(env->heap, value));
}

ERL_NIF_TERM word_of_integer(ErlNifEnv* env, int64_t value) {
  if (Term::fits_small(value)) [[likely]] {
    return word_of(Term::small(value));
  }
  return word_of_large_integer(env, value);
}

}  // namespace

Term tuple_of_words(Heap& heap, std::span<const ERL_NIF_TERM> words) {
  Term* tuple = heap.object(Kind::tuple, words.size());
  std::ranges::transform(words, tuple + 1, term_of);
  return Term::object(tuple);
}

const ERL_NIF_TERM* copy_as_words(Heap& heap, std::span<const Term> terms) {
  auto* words = reinterpret_cast<ERL_NIF_TERM*>(heap.object(Kind::heap_bits, terms.size()) + 1);
  std::ranges::transform(terms, words, word_of);
  return words;
}

extern "C" {

int enif_is_atom(ErlNifEnv* /*env*/, ERL_NIF_TERM term) { return term_of(term).is_atom(); }
int enif_is_binary(ErlNifEnv* /*env*/, ERL_NIF_TERM term) { return is_binary(term_of(term)); }
int enif_is_empty_list(ErlNifEnv* /*env*/, ERL_NIF_TERM term) { return term_of(term).is_nil(); }
int enif_is_fun(ErlNifEnv* /*env*/, ERL_NIF_TERM term) { return term_of(term).is_fun(); }
int enif_is_list(ErlNifEnv* /*env*/, ERL_NIF_TERM term) { return term_of(term).is_list(); }
int enif_is_map(ErlNifEnv* /*env*/, ERL_NIF_TERM term) { return term_of(term).is_map(); }
int enif_is_number(ErlNifEnv* /*env*/, ERL_NIF_TERM term) { return term_of(term).is_number(); }
int enif_is_pid(ErlNifEnv* /*env*/, ERL_NIF_TERM term) { return term_of(term).is_pid(); }
int enif_is_port(ErlNifEnv* /*env*/, ERL_NIF_TERM term) { return term_of(term).is_port(); }
int enif_is_ref(ErlNifEnv* /*env*/, ERL_NIF_TERM term) { return term_of(term).is_reference(); }
int enif_is_tuple(ErlNifEnv* /*env*/, ERL_NIF_TERM term) { return term_of(term).is_tuple(); }

ErlNifTermType enif_term_type(ErlNifEnv* /*env*/, ERL_NIF_TERM word) {
  const Term term = term_of(word);
  if (term.is_atom()) return ERL_NIF_TERM_TYPE_ATOM;
  if (term.is_list()) return ERL_NIF_TERM_TYPE_LIST;
  if (term.is_integer()) return ERL_NIF_TERM_TYPE_INTEGER;
  if (term.is_bitstring()) return ERL_NIF_TERM_TYPE_BITSTRING;
  if (term.is_tuple()) return ERL_NIF_TERM_TYPE_TUPLE;
  if (term.is_map()) return ERL_NIF_TERM_TYPE_MAP;
  if (term.is_float()) return ERL_NIF_TERM_TYPE_FLOAT;
  if (term.is_fun()) return ERL_NIF_TERM_TYPE_FUN;
  if (term.is_pid()) return ERL_NIF_TERM_TYPE_PID;
  if (term.is_port()) return ERL_NIF_TERM_TYPE_PORT;
  if (term.is_reference()) return ERL_NIF_TERM_TYPE_REFERENCE;
  return ERL_NIF_TERM_TYPE__MISSING_DEFAULT_CASE__READ_THE_MANUAL;  // the interface has no name for a native record
}

int enif_is_identical(ERL_NIF_TERM left, ERL_NIF_TERM right) { return same(term_of(left), term_of(right)); }

int enif_compare(ERL_NIF_TERM left, ERL_NIF_TERM right) { return compare(term_of(left), term_of(right)); }

ErlNifUInt64 enif_hash(ErlNifHash type, ERL_NIF_TERM term, ErlNifUInt64 salt) {
  constexpr uint32_t kPortableHashMask = (1U << 27) - 1;
  if (type == ERL_NIF_PHASH2) return portable_hash(term_of(term)) & kPortableHashMask;
  if (type != ERL_NIF_INTERNAL_HASH) return 0;
  return mix_bits(hash_term(term_of(term)) + salt);  // all 64 bits, as on OTP since 27
}

int enif_get_int(ErlNifEnv* /*env*/, ERL_NIF_TERM term, int* value) { return get_integer(term, value); }
int enif_get_uint(ErlNifEnv* /*env*/, ERL_NIF_TERM term, unsigned* value) { return get_integer(term, value); }
int enif_get_long(ErlNifEnv* /*env*/, ERL_NIF_TERM term, long* value) { return get_integer(term, value); }
int enif_get_ulong(ErlNifEnv* /*env*/, ERL_NIF_TERM term, unsigned long* value) { return get_integer(term, value); }

int enif_get_double(ErlNifEnv* /*env*/, ERL_NIF_TERM term, double* value) {
  if (!term_of(term).is_float()) return 0;
  *value = term_of(term).as_float();
  return 1;
}

ERL_NIF_TERM enif_make_int(ErlNifEnv* /*env*/, int value) { return word_of(Term::small(value)); }
ERL_NIF_TERM enif_make_uint(ErlNifEnv* /*env*/, unsigned value) { return word_of(Term::small(value)); }
ERL_NIF_TERM enif_make_long(ErlNifEnv* env, long value) { return word_of_integer(env, value); }
ERL_NIF_TERM enif_make_ulong(ErlNifEnv* env, unsigned long value) { return word_of(make_unsigned(env->heap, value)); }

// Elsewhere erl_nif.h makes these the same as those for a long.
#if SIZEOF_LONG != 8
int enif_get_int64(ErlNifEnv* /*env*/, ERL_NIF_TERM term, ErlNifSInt64* value) { return get_integer(term, value); }
int enif_get_uint64(ErlNifEnv* /*env*/, ERL_NIF_TERM term, ErlNifUInt64* value) { return get_integer(term, value); }
ERL_NIF_TERM enif_make_int64(ErlNifEnv* env, ErlNifSInt64 value) { return word_of_integer(env, value); }
ERL_NIF_TERM enif_make_uint64(ErlNifEnv* env, ErlNifUInt64 value) { return word_of(make_unsigned(env->heap, value)); }
#endif

ERL_NIF_TERM enif_make_double(ErlNifEnv* env, double value) {
  return std::isfinite(value) ? word_of(env->heap.floating(value)) : raise_badarg_in(env);
}

ERL_NIF_TERM enif_make_ref(ErlNifEnv* env) { return word_of(make_reference(env->heap)); }

int enif_get_tuple(ErlNifEnv* env, ERL_NIF_TERM term, int* arity, const ERL_NIF_TERM** elements) {
  if (!term_of(term).is_tuple()) return 0;
  const Tuple tuple(term_of(term));
  *arity = static_cast<int>(tuple.arity());
  // The given environment may be one that lives long, or that several threads read.
  ErlNifEnv* const scratch = ForeignCall::current() != nullptr ? ForeignCall::current() : env;
  *elements = scratch != nullptr ? words_of(scratch->heap, tuple.elements())
                                 : reinterpret_cast<const ERL_NIF_TERM*>(tuple.elements().data());
  return 1;
}

ERL_NIF_TERM enif_make_tuple(ErlNifEnv* env, unsigned count, ...) {
  Term* words = env->heap.object(Kind::tuple, count);
  va_list elements;
  va_start(elements, count);
  for (Term& element : std::span(words + 1, count)) element = term_of(va_arg(elements, ERL_NIF_TERM));
  va_end(elements);
  return word_of(Term::object(words));
}

ERL_NIF_TERM enif_make_tuple_from_array(ErlNifEnv* env, const ERL_NIF_TERM elements[], unsigned count) {
  return word_of(tuple_of_words(env->heap, {elements, count}));
}

int enif_get_list_cell(ErlNifEnv* /*env*/, ERL_NIF_TERM term, ERL_NIF_TERM* head, ERL_NIF_TERM* tail) {
  if (!term_of(term).is_cons()) return 0;
  *head = word_of(term_of(term).head());
  *tail = word_of(term_of(term).tail());
  return 1;
}

int enif_get_list_length(ErlNifEnv* /*env*/, ERL_NIF_TERM term, unsigned* length) {
  const std::optional<size_t> found = list_length(term_of(term));
  if (found) *length = static_cast<unsigned>(*found);
  return found.has_value();
}

ERL_NIF_TERM enif_make_list_cell(ErlNifEnv* env, ERL_NIF_TERM head, ERL_NIF_TERM tail) {
  return word_of(env->heap.cons(term_of(head), term_of(tail)));
}

// Libraries make the empty list with no environment.
ERL_NIF_TERM enif_make_list(ErlNifEnv* env, unsigned count, ...) {
  if (count == 0) return word_of(Term::nil());
  ListBuilder list(env->heap);
  va_list elements;
  va_start(elements, count);
  for (unsigned index = 0; index < count; ++index) list.push(term_of(va_arg(elements, ERL_NIF_TERM)));
  va_end(elements);
  return word_of(list.finish());
}

ERL_NIF_TERM enif_make_list_from_array(ErlNifEnv* env, const ERL_NIF_TERM elements[], unsigned count) {
  ListBuilder list(env->heap);
  for (const ERL_NIF_TERM element : std::span(elements, count)) list.push(term_of(element));
  return word_of(list.finish());
}

int enif_make_reverse_list(ErlNifEnv* env, ERL_NIF_TERM list, ERL_NIF_TERM* reversed) {
  Term result = Term::nil();
  Term rest = term_of(list);
  for (; rest.is_cons(); rest = rest.tail()) result = env->heap.cons(rest.head(), result);
  return give(rest.is_nil() ? result : Term::none(), reversed);
}

}  // extern "C"

}  // namespace clause::nif
