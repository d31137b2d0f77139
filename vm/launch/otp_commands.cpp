// vm/launch/otp_commands.cpp: turns the arguments of each command into erl's. OTP's own modules do the work.
#include "vm/launch/otp_commands.h"

#include <algorithm>

#include "bytecode/bytes.h"
#include "bytecode/escript.h"
#include "ports/mapped_file.h"
#include "ports/this_program.h"

namespace clause {
namespace {

Words joined(std::initializer_list<Words> parts) {
  Words words;
  for (const Words& part : parts) words.insert(words.end(), part.begin(), part.end());
  return words;
}

Words erl(const Words& arguments) { return arguments; }

Words erlc(const Words& arguments) {
  Words paths, rest;
  for (auto word = arguments.begin(); word != arguments.end(); ++word) {
    if (word->starts_with("-pa") || word->starts_with("-pz")) {
      const std::string flag = word->substr(0, 3);
      if (*word == flag && word + 1 == arguments.end()) throw FlagError(flag + " lacks a folder");
      // The first that is given comes first on the path.
      paths.insert(paths.begin(), {flag, *word == flag ? *++word : word->substr(3)});
    } else if (*word != "-smp" && *word != "-server" && *word != "-no-server") {
      rest.push_back(*word);
    }
  }
  return joined(
      {paths, {"-noinput", "-boot", "$ROOT/no_dot_erlang", "-s", "erl_compile", "compile_cmdline", "-extra"}, rest});
}

Words escript(const Words& arguments) {
  const auto script = std::ranges::find_if(arguments, [](const std::string& word) { return !word.starts_with('-'); });
  if (script == arguments.end()) throw FlagError("the name of a script is missing");
  Words options;
  for (auto option = arguments.begin(); option != script; ++option) options.push_back(option->substr(1));
  ports::system::set_variable("ESCRIPT_NAME", *script);
  const ports::MappedFile file(*script);
  return joined({{"+B", "-noshell", "-boot", "$ROOT/no_dot_erlang"},
                 split_at_blanks(bytecode::Escript(bytecode::as_text(file.bytes())).flags),
                 {"-run", "escript", "start"},
                 options,
                 {"-extra"},
                 {script, arguments.end()}});
}

// OTP's ct_run also names its node, and starts a shell, which ends the run with status 0 if there is no input.
// Before -erl_args, some names that erl has a use for are Common Test's.
Words ct_run(const Words& arguments) {
  const auto erl_args = std::ranges::find(arguments, "-erl_args");
  const auto has = [&](std::string_view flag) { return std::find(arguments.begin(), erl_args, flag) != erl_args; };
  Words words;
  if (!has("-ctmaster") && !has("-ctname")) words = {"-s", "ct_run", "script_start"};
  if (!words.empty() && !has("-shell")) words.insert(words.end(), {"-s", "erlang", "halt", "-noshell"});
  for (auto word = arguments.begin(); word != arguments.end(); ++word) {
    const bool is_shared = *word == "-config" || *word == "-decrypt_key" || *word == "-decrypt_file";
    words.push_back(word == erl_args || (word < erl_args && is_shared) ? "-ct_" + word->substr(1) : *word);
  }
  return words;
}

Words dialyzer(const Words& arguments) {
  Words flags, rest;
  for (auto word = arguments.begin(); word != arguments.end(); ++word) {
    if (rest.empty() && word->starts_with('+') && word + 1 != arguments.end()) {
      flags.insert(flags.end(), word, word + 2);
      ++word;
    } else if (*word != "--shell" && *word != "-smp") {
      rest.push_back(*word);
    }
  }
  if (std::ranges::count(arguments, "--shell") == 0) flags.emplace_back("-noinput");
  return joined({flags, {"+B", "-boot", "$ROOT/no_dot_erlang", "-run", "dialyzer", "plain_cl", "-extra"}, rest});
}

// OTP's module heart starts this, to watch the VM from outside. It must outlive the flags of that VM.
Words heart(const Words& arguments) {
  return joined(
      {{"+Bi", "+S1", "-noinput", "-boot", "$ROOT/no_dot_erlang", "-s", "clause_heart", "-extra"}, arguments});
}

Words epmd(const Words& arguments) {
  const char* const input = std::ranges::count(arguments, "-daemon") != 0 ? "-detached" : "-noinput";
  return joined({{"+S1", input, "-boot", "$ROOT/no_dot_erlang", "-s", "clause_epmd_command", "-extra"}, arguments});
}

// cmake/commands.cmake makes a link for each.
constexpr std::pair<std::string_view, Words (*)(const Words&)> kCommands[] = {
    {"erl", erl},           {"erlc", erlc},   {"escript", escript}, {"ct_run", ct_run},
    {"dialyzer", dialyzer}, {"heart", heart}, {"epmd", epmd},
};

}  // namespace

std::optional<Words> words_of_command(std::string_view name, const Words& arguments) {
  for (const auto& [command, translate] : kCommands) {
    if (command == name) return translate(arguments);
  }
  return std::nullopt;
}

}  // namespace clause
