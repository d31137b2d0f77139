// vm/nif/text_api.cpp: atoms and strings, in Latin-1 and in UTF-8.
//
// Threads: any, each with its own environment.
#include "vm/data/lists.h"
#include "vm/nif/api.h"
#include "vm/term/atom_limit.h"
#include "vm/term/utf8.h"

namespace clause::nif {
namespace {

// The headers of OTP 25 have no name for UTF-8.
bool is_utf8(ErlNifCharEncoding encoding) { return encoding != ERL_NIF_LATIN1; }

// Gives none() for text that can be no atom's.
Term atom_from(std::string_view text, ErlNifCharEncoding encoding, Term (*look_up)(std::string_view)) {
  if (is_utf8(encoding)) {
    return is_valid_utf8(text) && utf8_length(text) <= kMaxAtomCharacters ? look_up(text) : Term::none();
  }
  if (text.size() > kMaxAtomCharacters) return Term::none();
  return is_ascii(text) ? look_up(text) : look_up(atom_text_of_latin1(text));
}

std::optional<std::string> text_of_atom(Term term, ErlNifCharEncoding encoding) {
  if (!term.is_atom()) return std::nullopt;
  return is_utf8(encoding) ? std::string(atom_text(term)) : utf8_to_latin1(atom_text(term));
}

// Gives the number of bytes, or zero if the encoding has no such character.
size_t encode(Term character, ErlNifCharEncoding encoding, uint8_t* bytes) {
  if (!is_utf8(encoding)) {
    bytes[0] = static_cast<uint8_t>(character.as_small());
    return is_byte(character) ? 1 : 0;
  }
  if (!character.is_small() || !is_code_point(character.as_small())) return 0;
  return encode_utf8(static_cast<uint32_t>(character.as_small()), bytes);
}

}  // namespace

std::string atom_text_of_latin1(std::string_view text) {
  std::string converted;
  for (const char byte : text) append_utf8(converted, static_cast<uint8_t>(byte));
  return converted;
}

extern "C" {

int enif_make_new_atom_len(ErlNifEnv* /*env*/, const char* name, size_t size, ERL_NIF_TERM* atom,
                           ErlNifCharEncoding encoding) {
  return give(atom_from({name, size}, encoding, intern_within_limit), atom);
}

int enif_make_new_atom(ErlNifEnv* env, const char* name, ERL_NIF_TERM* atom, ErlNifCharEncoding encoding) {
  return enif_make_new_atom_len(env, name, std::strlen(name), atom, encoding);
}

ERL_NIF_TERM enif_make_atom_len(ErlNifEnv* env, const char* name, size_t size) {
  const Term atom = atom_from({name, size}, ERL_NIF_LATIN1, intern_within_limit);
  return atom.is_none() ? raise_badarg_in(env) : word_of(atom);
}

ERL_NIF_TERM enif_make_atom(ErlNifEnv* env, const char* name) {
  return enif_make_atom_len(env, name, std::strlen(name));
}

int enif_make_existing_atom_len(ErlNifEnv* /*env*/, const char* name, size_t size, ERL_NIF_TERM* atom,
                                ErlNifCharEncoding encoding) {
  return give(atom_from({name, size}, encoding, find_atom), atom);
}

int enif_make_existing_atom(ErlNifEnv* env, const char* name, ERL_NIF_TERM* atom, ErlNifCharEncoding encoding) {
  return enif_make_existing_atom_len(env, name, std::strlen(name), atom, encoding);
}

int enif_get_atom(ErlNifEnv* /*env*/, ERL_NIF_TERM atom, char* buffer, unsigned size, ErlNifCharEncoding encoding) {
  const std::optional<std::string> text = text_of_atom(term_of(atom), encoding);
  if (!text || text->size() >= size) return 0;
  std::memcpy(buffer, text->c_str(), text->size() + 1);
  return static_cast<int>(text->size() + 1);
}

int enif_get_atom_length(ErlNifEnv* /*env*/, ERL_NIF_TERM atom, unsigned* length, ErlNifCharEncoding encoding) {
  const std::optional<std::string> text = text_of_atom(term_of(atom), encoding);
  if (text) *length = static_cast<unsigned>(text->size());
  return text.has_value();
}

unsigned enif_max_atom_cache_index() {
  constexpr unsigned kAtomCacheEntries = 2039;  // in the distribution protocol
  return kAtomCacheEntries - 1;
}

int enif_get_atom_cache_index(ErlNifEnv* /*env*/, ERL_NIF_TERM atom, unsigned* index) {
  if (!term_of(atom).is_atom()) return 0;
  *index = term_of(atom).atom_index() % (enif_max_atom_cache_index() + 1);
  return 1;
}

ERL_NIF_TERM enif_make_string_len(ErlNifEnv* env, const char* bytes, size_t size, ErlNifCharEncoding encoding) {
  const std::string_view text(bytes, size);
  if (!is_utf8(encoding)) return word_of(string_from_bytes(env->heap, text));
  return is_valid_utf8(text) ? word_of(string_from_utf8(env->heap, text)) : raise_badarg_in(env);
}

ERL_NIF_TERM enif_make_string(ErlNifEnv* env, const char* text, ErlNifCharEncoding encoding) {
  return enif_make_string_len(env, text, std::strlen(text), encoding);
}

// Gives the bytes written with the final zero, negated if the string was cut; or zero if it is no string.
int enif_get_string(ErlNifEnv* /*env*/, ERL_NIF_TERM list, char* buffer, unsigned size, ErlNifCharEncoding encoding) {
  if (size == 0) return 0;
  size_t used = 0;
  const auto finish = [&](int result) {
    buffer[used] = '\0';
    return result;
  };
  Term rest = term_of(list);
  for (; rest.is_cons(); rest = rest.tail()) {
    uint8_t bytes[kMaxUtf8Bytes];
    const size_t count = encode(rest.head(), encoding, bytes);
    if (count == 0) return finish(0);
    if (used + count >= size) return finish(-static_cast<int>(used + 1));
    std::memcpy(buffer + used, bytes, count);
    used += count;
  }
  return finish(rest.is_nil() ? static_cast<int>(used + 1) : 0);
}

int enif_get_string_length(ErlNifEnv* /*env*/, ERL_NIF_TERM list, unsigned* length, ErlNifCharEncoding encoding) {
  const auto text = is_utf8(encoding) ? string_to_utf8(term_of(list)) : string_to_bytes(term_of(list));
  if (text) *length = static_cast<unsigned>(text->size());
  return text.has_value();
}

}  // extern "C"

}  // namespace clause::nif
