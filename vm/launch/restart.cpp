// vm/launch/restart.cpp: hands the command line to the next VM in a variable.
#include "vm/launch/restart.h"

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <system_error>

#include "ports/environment.h"
#include "ports/this_program.h"
#include "vm/context/builtin.h"
#include "vm/data/bitstrings.h"
#include "vm/data/lists.h"
#include "vm/launch/erl_command.h"
#include "vm/scheduler/system.h"

namespace clause {
namespace {

constexpr const char* kVariable = "CLAUSE_RESTART";

constinit char** first_arguments = nullptr;

// Each flag among the new words takes the place of those of its name.
Words with_changes(Words words) {
  const size_t changed = words.size();
  bool is_replaced = false, is_plain = false;
  for (const std::string& word : erl_command().words) {
    is_plain |= word == "-extra";
    if (word.starts_with('-') || word.starts_with('+')) {
      is_replaced = !is_plain && word != "--" && std::count(words.data(), words.data() + changed, word) != 0;
    }
    if (!is_replaced) words.push_back(word == "-detached" && !is_plain ? "-noinput" : word);
  }
  return words;
}

Result restart(Context& /*context*/, ListElements changes) {
  Words words;
  for (const Term word : changes) {
    if (!Binary::accepts(word)) return badarg();
    words.emplace_back(Binary(word).text());
  }
  words.emplace_back("--");
  const ports::EnvironmentEdit edit{kVariable, quoted(with_changes(std::move(words)))};
  const std::vector<std::string> environment = ports::environment_entries({&edit, 1});
  Words arguments;
  for (char** argument = first_arguments; *argument != nullptr; ++argument) arguments.emplace_back(*argument);
  prepare_to_halt();
  try {
    ports::system::become_program(ports::system::own_executable_alias(), arguments, environment);
  } catch (const std::system_error& error) {
    std::fprintf(stderr, "clause-vm: cannot restart: %s\n", error.code().message().c_str());
    ports::system::exit_at_once(1);
  }
}

constexpr Builtin kBuiltins[] = {builtin<restart>("clause_stop", "restart")};
const BuiltinTable table(kBuiltins);

}  // namespace

void remember_arguments(char** arguments) { first_arguments = arguments; }

std::optional<Words> take_restart_words() {
  const char* text = std::getenv(kVariable);
  if (text == nullptr) return std::nullopt;
  Words words = split_quoted(text, Comments::none);
  ports::system::set_variable(kVariable, std::nullopt);
  return words;
}

}  // namespace clause
