// tools/clause/support/command.h: runs another program to its end, under a deadline, and leaves nothing behind.
//
// Threads: any number of threads may run commands at once.
#pragma once

#include <string>
#include <vector>

namespace clause {

struct Command {
  std::vector<std::string> words;
  std::string folder;
  std::string input;                   // Fed through a pipe.
  std::vector<std::string> variables;  // NAME=VALUE, on top of this program's environment.
  double timeout_seconds = 0;
};

struct CommandResult {
  int status = 0;
  std::string abnormal_end;  // Why there is no exit status: a signal, the deadline, endless output.
  std::string output;
  std::string errors;

  bool succeeded() const { return abnormal_end.empty() && status == 0; }
};

// The command gets a session of its own, whose process group is killed afterwards. Throws if it cannot be started.
CommandResult run_command(const Command& command);

// Replaces this program. If that fails it says why, and exits with the status that a shell would give.
[[noreturn]] void become(std::vector<std::string> command);

// From now on SIGINT and SIGTERM end the running commands, which a terminal's Ctrl-C does not reach, and not us.
void catch_interrupts();
bool interrupted();

}  // namespace clause
