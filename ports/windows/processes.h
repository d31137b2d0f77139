// ports/windows/processes.h: starting a process, with its command line.
//
// Threads: any. What gives an int returns 0 or an errno.
#pragma once

#include <optional>

#include "ports/child.h"
#include "ports/windows/calls.h"

namespace clause::ports::windows {

struct Command {
  std::wstring program;  // If it is empty, Windows finds it by the line.
  std::wstring line;
};

// Arguments are quoted as CommandLineToArgvW reads them. cmd.exe, which runs a .bat or .cmd file, reads them in its own
// way: one that it would take for more than text is EINVAL.
int command_for(const Launch& launch, Command& command);

// This very executable, with the line that it was given.
Command own_command();

struct Process {
  DWORD id = 0;
  UniqueDescriptor handle;
  UniqueDescriptor job;  // With the process and those that it starts. Empty if the VM's own job allows no other.
};

// Takes the environment, the folder, the streams and `ends_with_vm` from the launch.
int start_process(Command command, const Launch& launch, DWORD flags, Process& process);

DWORD wait_for_exit(const Process& process);

// The exit status that stands for a signal that ends programs, as a Unix shell would give it.
std::optional<DWORD> status_for(OsSignal signal);

}  // namespace clause::ports::windows
