// vm/builtins/identities.cpp: making references, and pids and references to and from their printed forms.
//
// Threads: any scheduler.
#include <algorithm>
#include <charconv>

#include "vm/data/external_identities.h"
#include "vm/data/lists.h"
#include "vm/data/print.h"
#include "vm/exec/builtin.h"
#include "vm/memory/references.h"

namespace clause {
namespace {

Result make_ref(Context& context) { return make_reference(context.heap); }

template <bool (Term::*Test)() const>
Result identity_to_list(Context& context, Checked<Test> identity) {
  return string_from_bytes(context.heap, format_term(identity));
}

// Reads the prefix, which names this node; then numbers, each after a dot; then '>'.
bool parse_words(Term list, std::string_view prefix, Identity& identity) {
  const auto text = string_to_bytes(list);
  if (!text || !text->starts_with(prefix) || !text->ends_with('>')) return false;
  const char* const end = &text->back();
  for (const char* next = text->data() + prefix.size(); next != end;) {
    if (*next != '.' || identity.size == Identity::kMaxWords) return false;
    const auto [rest, error] = std::from_chars(next + 1, end, identity.words[identity.size++]);
    if (error != std::errc()) return false;
    next = rest;
  }
  return true;
}

Result list_to_pid(Context& context, Term list) {
  Identity identity{Identity::Type::pid, local_node()};
  if (!parse_words(list, "<0", identity) || identity.size != 2) return badarg();
  const Term pid = make_identity(context.heap, identity);
  return pid.is_local_pid() ? pid : badarg();
}

Result list_to_ref(Context& context, Term list) {
  Identity identity{Identity::Type::reference, local_node()};
  if (!parse_words(list, "#Ref<0", identity) || identity.size == 0) return badarg();
  std::reverse(identity.words.begin(), identity.words.begin() + identity.size);
  const Term reference = make_identity(context.heap, identity);
  return reference.is_reference() ? reference : badarg();
}

constexpr Builtin kBuiltins[] = {
    builtin<make_ref>("erlang", "make_ref"),
    builtin<identity_to_list<&Term::is_pid>>("erlang", "pid_to_list"),
    builtin<identity_to_list<&Term::is_reference>>("erlang", "ref_to_list"),
    builtin<list_to_pid>("erlang", "list_to_pid"),
    builtin<list_to_ref>("erlang", "list_to_ref"),
};
const BuiltinTable table(kBuiltins);

}  // namespace
}  // namespace clause
