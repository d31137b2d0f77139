// vm/launch/erl_command.h: the one parser of erl's command line, for erl itself, for scripts and for packed programs.
//
// Threads: the main one parses; the result then never changes, and any thread may read it.
#pragma once

#include "vm/launch/emulator_flags.h"

namespace clause {

struct Flag {
  std::string name;  // without its dash
  Words values;
};

struct ErlCommand {
  // The words come from gather_words(). Throws FlagError.
  explicit ErlCommand(Words gathered = {});

  bool has(std::string_view name) const;
  // Of all the flags of that name, in order.
  Words values_of(std::string_view name) const;

  Words words;
  EmulatorFlags emulator;
  std::vector<Flag> flags;    // what init:get_arguments/0 gives
  std::vector<Flag> actions;  // -s, -run, -S and -eval
  Words plain_arguments;
  std::vector<std::pair<std::string, std::string>> variables;  // from -env
  bool is_detached = false;
  bool prints_arguments = false;  // -emu_args
};

void set_erl_command(ErlCommand command);
const ErlCommand& erl_command();

}  // namespace clause
