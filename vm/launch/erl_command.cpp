// vm/launch/erl_command.cpp: takes out the flags that are for the VM itself, and groups the rest for init.
#include "vm/launch/erl_command.h"

#include <algorithm>

namespace clause {
namespace {

ErlCommand& the_command() {
  static auto* const command = new ErlCommand;
  return *command;
}

// A flag that stands for others.
std::optional<Words> expansion_of(std::string_view word) {
  if (word == "-noinput" || word == "-detached") return Words{"-noshell", "-noinput"};
  if (word == "-compile") return Words{"-noshell", "-noinput", "-s", "c", "lc_batch"};
  if (word == "-make")
    return Words{"-noshell", "-noinput", "-s", "make", "all_or_nothing", "-s", "erlang", "halt", "--"};
  return std::nullopt;
}

// Gives the words that are left for init.
Words take_own_flags(ErlCommand& command, std::optional<Flag>& last_call) {
  Words left;
  for (std::span<const std::string> rest = command.words; !rest.empty();) {
    const std::string& word = rest[0];
    const auto value = [&](size_t index) -> const std::string& {
      if (index >= rest.size() || rest[index] == "--") throw FlagError(word + " lacks a value");
      return rest[index];
    };
    size_t taken = 1;
    if (word == "-extra") {
      left.insert(left.end(), rest.begin(), rest.end());
      break;
    }
    if (word.starts_with('+')) {
      taken = command.emulator.take(rest);
    } else if (word == "-S") {
      taken = std::min<size_t>(2 + std::stoul(value(1)), rest.size());
      last_call = Flag{"S", {rest.begin() + 2, rest.begin() + static_cast<ptrdiff_t>(taken)}};
    } else if (word == "-version") {
      command.emulator.take(Words{"+V"});
    } else if (word == "-env") {
      command.variables.emplace_back(value(1), value(2));
      taken = 3;
    } else if (word == "-emu_args") {
      command.prints_arguments = true;
    } else if (const std::optional<Words> expansion = expansion_of(word)) {
      command.is_detached |= word == "-detached";
      left.insert(left.end(), expansion->begin(), expansion->end());
    } else {
      if (word == "-configfd" && value(1) == "0") left.insert(left.end(), {"-noshell", "-noinput"});
      if (word == "-name" || word == "-sname") value(1);
      left.push_back(word);
    }
    rest = rest.subspan(taken);
  }
  return left;
}

bool is_action(std::string_view name) { return name == "s" || name == "run" || name == "eval"; }

void group(const Words& words, ErlCommand& command) {
  Words* values = &command.plain_arguments;
  for (auto word = words.begin(); word != words.end(); ++word) {
    if (*word == "-extra") {
      command.plain_arguments.insert(command.plain_arguments.end(), word + 1, words.end());
      return;
    }
    if (*word == "--") {
      values = &command.plain_arguments;
    } else if (word->starts_with('-')) {
      const std::string name = word->substr(1);
      values = &(is_action(name) ? command.actions : command.flags).emplace_back(Flag{name}).values;
    } else {
      values->push_back(*word);
    }
  }
}

}  // namespace

ErlCommand::ErlCommand(Words gathered) : words(std::move(gathered)) {
  std::optional<Flag> last_call;
  group(take_own_flags(*this, last_call), *this);
  if (last_call) actions.push_back(std::move(*last_call));
}

bool ErlCommand::has(std::string_view name) const { return std::ranges::count(flags, name, &Flag::name) != 0; }

Words ErlCommand::values_of(std::string_view name) const {
  Words values;
  for (const Flag& flag : flags) {
    if (flag.name == name) values.insert(values.end(), flag.values.begin(), flag.values.end());
  }
  return values;
}

void set_erl_command(ErlCommand command) { the_command() = std::move(command); }

const ErlCommand& erl_command() { return the_command(); }

}  // namespace clause
