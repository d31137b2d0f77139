// vm/builtins/identities.cpp: making references, and pids, ports and references to and from their printed forms.
//
// Threads: any scheduler.
#include <algorithm>
#include <charconv>

#include "vm/context/builtin.h"
#include "vm/data/external_identities.h"
#include "vm/data/lists.h"
#include "vm/data/print.h"
#include "vm/memory/references.h"

namespace clause {
namespace {

Result make_ref(Context& context) { return make_reference(context.heap); }

template <bool (Term::*Test)() const>
Result identity_to_list(Context& context, Checked<Test> identity) {
  return string_from_bytes(context.heap, format_term(identity));
}

// Reads the prefix and the node's number; then numbers, each after a dot; then '>'.
std::optional<Identity> parse_identity(Term list, std::string_view prefix, Identity::Type type) {
  const auto text = string_to_bytes(list);
  if (!text || !text->starts_with(prefix) || !text->ends_with('>')) return std::nullopt;
  const char* const end = &text->back();
  uint32_t node_number = 0;
  std::from_chars_result read = std::from_chars(text->data() + prefix.size(), end, node_number);
  std::optional<Identity> identity = identity_on_node(type, node_number);
  while (identity && read.ec == std::errc() && *read.ptr == '.' && identity->size < Identity::kMaxWords) {
    if (type == Identity::Type::port && identity->size == 0) {  // its one number takes two words
      uint64_t number = 0;
      read = std::from_chars(read.ptr + 1, end, number);
      identity->words[identity->size++] = static_cast<uint32_t>(number);
      identity->words[identity->size++] = static_cast<uint32_t>(number >> 32);
    } else {
      read = std::from_chars(read.ptr + 1, end, identity->words[identity->size++]);
    }
  }
  return read.ec == std::errc() && read.ptr == end ? identity : std::nullopt;
}

Result parse_pid_or_port(Context& context, Term list, std::string_view prefix, Identity::Type type) {
  const std::optional<Identity> identity = parse_identity(list, prefix, type);
  if (!identity || identity->size != 2) return badarg();
  const Term term = make_identity(context.heap, *identity);
  return is_of_earlier_run(term) ? badarg() : term;
}

Result list_to_pid(Context& context, Term list) { return parse_pid_or_port(context, list, "<", Identity::Type::pid); }

Result list_to_port(Context& context, Term list) {
  return parse_pid_or_port(context, list, "#Port<", Identity::Type::port);
}

Result list_to_ref(Context& context, Term list) {
  std::optional<Identity> identity = parse_identity(list, "#Ref<", Identity::Type::reference);
  if (!identity || identity->size == 0) return badarg();
  std::reverse(identity->words.begin(), identity->words.begin() + identity->size);
  return make_identity(context.heap, *identity);
}

constexpr Builtin kBuiltins[] = {
    builtin<make_ref>("erlang", "make_ref", Effects::local),
    builtin<identity_to_list<&Term::is_pid>>("erlang", "pid_to_list"),
    builtin<identity_to_list<&Term::is_port>>("erlang", "port_to_list"),
    builtin<identity_to_list<&Term::is_reference>>("erlang", "ref_to_list"),
    builtin<list_to_pid>("erlang", "list_to_pid"),
    builtin<list_to_port>("erlang", "list_to_port"),
    builtin<list_to_ref>("erlang", "list_to_ref"),
};
const BuiltinTable table(kBuiltins);

}  // namespace
}  // namespace clause
