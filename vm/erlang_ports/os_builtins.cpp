// vm/erlang_ports/os_builtins.cpp: the builtins of module os: the environment, and facts about the system.
//
// Threads: the caller's.

#include "ports/environment.h"
#include "ports/this_program.h"
#include "vm/context/builtin.h"
#include "vm/data/lists.h"
#include "vm/data/system_names.h"
#include "vm/erlang_ports/open_request.h"
#include "vm/support/machine_figures.h"

namespace clause {
namespace {

std::optional<std::string> variable_name(Term string) {
  std::optional<std::string> name = name_to_bytes(string, AtomsInString::refused);
  if (name && !name->empty() && !is_variable_name(*name)) name.reset();
  return name;
}

Result get_variable(Context& context, Term string) {
  const std::optional<std::string> name = variable_name(string);
  if (!name) return badarg();
  const std::optional<std::string> value = ports::environment_variable(*name);
  return value ? name_from_bytes(context.heap, *value) : Term::boolean(false);
}

Result put_variable(Context& /*context*/, Term name_string, Term value_string) {
  std::optional<std::string> name = variable_name(name_string);
  std::optional<std::string> value = name_to_bytes(value_string, AtomsInString::refused);
  if (!name || !value || value->find('\0') != std::string::npos) return badarg();
  ports::edit_environment({std::move(*name), std::move(value)});
  return Term::boolean(true);
}

Result unset_variable(Context& /*context*/, Term string) {
  std::optional<std::string> name = variable_name(string);
  if (!name) return badarg();
  ports::edit_environment({std::move(*name), std::nullopt});
  return Term::boolean(true);
}

Result all_variables(Context& context) {
  ListBuilder pairs(context.heap);
  for (const std::string_view entry : ports::environment_entries()) {
    const size_t equals = entry.find('=', 1);  // Windows has names such as =C:
    if (equals == std::string_view::npos) continue;
    pairs.push(context.heap.tuple(name_from_bytes(context.heap, entry.substr(0, equals)),
                                  name_from_bytes(context.heap, entry.substr(equals + 1))));
  }
  return pairs.finish();
}

Result own_pid(Context& context) {
  return string_from_bytes(context.heap, std::to_string(ports::system::process_id()));
}

Result release(Context& context) { return string_from_bytes(context.heap, system_release()); }

Result type(Context& context) {
  static const std::array kNames{intern(kSystemName.family), intern(kSystemName.name)};
  return context.heap.tuple(kNames[0], kNames[1]);
}

constexpr Builtin kBuiltins[] = {
    builtin<get_variable>("os", "getenv"),
    builtin<put_variable>("os", "putenv"),
    builtin<unset_variable>("os", "unsetenv"),
    builtin<all_variables>("os", "env"),
    builtin<own_pid>("os", "getpid"),
    builtin<release>("os", "system_release"),
    builtin<type>("os", "type"),
};
const BuiltinTable table(kBuiltins);

}  // namespace
}  // namespace clause
