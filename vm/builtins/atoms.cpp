// vm/builtins/atoms.cpp: atoms to and from lists and binaries.

#include "vm/context/builtin.h"
#include "vm/data/bitstrings.h"
#include "vm/data/lists.h"
#include "vm/term/atom_limit.h"
#include "vm/term/utf8.h"

namespace clause {
namespace {

struct Encoding {
  static bool accepts(Term term) {
    return term.same_word("utf8"_atom) || term.same_word("unicode"_atom) || term.same_word("latin1"_atom);
  }
  explicit Encoding(Term term) : is_latin1(term.same_word("latin1"_atom)) {}
  bool is_latin1;
};

enum class Creation : uint8_t { allowed, refused };

Result atom_named(std::string_view text, Creation creation) {
  const Term atom = creation == Creation::allowed ? intern_within_limit(text) : find_atom(text);
  if (!atom.is_none()) return atom;
  return creation == Creation::allowed ? system_limit() : badarg();
}

// No atom that exists has such a name.
Result too_long(Creation creation) { return creation == Creation::allowed ? system_limit() : badarg(); }

Result atom_to_list(Context& context, Atom atom) { return string_from_utf8(context.heap, atom_text(atom)); }

Result atom_to_utf8(Context& context, Atom atom) { return make_binary(context.heap, atom_text(atom)); }

Result atom_to_binary(Context& context, Atom atom, Encoding encoding) {
  if (!encoding.is_latin1) return atom_to_utf8(context, atom);
  const std::optional<std::string> latin1 = utf8_to_latin1(atom_text(atom));
  return latin1 ? make_binary(context.heap, *latin1) : badarg();
}

template <Creation Mode>
Result list_to_atom(Context& /*context*/, Term list) {
  uint8_t text[kMaxAtomCharacters * kMaxUtf8Bytes];
  size_t size = 0;
  for (size_t count = 0; list.is_cons(); list = list.tail(), ++count) {
    if (count == kMaxAtomCharacters) return too_long(Mode);
    if (!list.head().is_small() || !is_code_point(list.head().as_small())) return badarg();
    size += encode_utf8(static_cast<uint32_t>(list.head().as_small()), text + size);
  }
  return list.is_nil() ? atom_named({reinterpret_cast<const char*>(text), size}, Mode) : badarg();
}

template <Creation Mode>
Result utf8_to_atom(Context& /*context*/, Binary name) {
  if (name.size() > kMaxAtomCharacters * kMaxUtf8Bytes) return too_long(Mode);
  if (const Term known = find_atom(name.text()); !known.is_none()) return known;  // so its name needs no check
  const size_t valid = valid_utf8_prefix(name.text());
  if (utf8_length(name.text().substr(0, valid)) > kMaxAtomCharacters) return too_long(Mode);
  return valid == name.size() ? atom_named(name.text(), Mode) : badarg();
}

template <Creation Mode>
Result binary_to_atom(Context& context, Binary name, Encoding encoding) {
  if (!encoding.is_latin1) return utf8_to_atom<Mode>(context, std::move(name));
  if (name.size() > kMaxAtomCharacters) return too_long(Mode);
  std::string text;
  for (const uint8_t byte : name.bytes()) append_utf8(text, byte);
  return atom_named(text, Mode);
}

constexpr Builtin kBuiltins[] = {
    builtin<atom_to_list>("erlang", "atom_to_list", Effects::local),
    builtin<atom_to_utf8>("erlang", "atom_to_binary", Effects::local),
    builtin<atom_to_binary>("erlang", "atom_to_binary", Effects::local),
    builtin<list_to_atom<Creation::allowed>>("erlang", "list_to_atom", Effects::local),
    builtin<list_to_atom<Creation::refused>>("erlang", "list_to_existing_atom", Effects::local),
    builtin<utf8_to_atom<Creation::allowed>>("erlang", "binary_to_atom", Effects::local),
    builtin<binary_to_atom<Creation::allowed>>("erlang", "binary_to_atom", Effects::local),
    builtin<utf8_to_atom<Creation::refused>>("erlang", "binary_to_existing_atom", Effects::local),
    builtin<binary_to_atom<Creation::refused>>("erlang", "binary_to_existing_atom", Effects::local),
};
const BuiltinTable table(kBuiltins);

}  // namespace
}  // namespace clause
