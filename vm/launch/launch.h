// vm/launch/launch.h: sets the VM up as erl's command line asks, for a script or for erl itself.
//
// Threads: the main one, before there is any other. Failures throw std::runtime_error.
#pragma once

#include "vm/code/library.h"
#include "vm/launch/erl_command.h"
#include "vm/process/boot.h"

namespace clause {

// Adds flags such as -sname to those of the launch that follows.
void add_node_flags(const Words& flags);

// Each of these reads the flags, sets the variables and the code path, and makes the result erl_command().
// A script is launched before it is compiled, since its compiler needs those too.
void launch_script(const Words& plain_arguments, std::string_view script_flags);
// The text is as in vm.args.
void launch_release(const Words& plain_arguments, std::string_view erl_args);
// For a command, such as `stop`, to the running service that these flags are for.
void launch_remote_command(const Words& arguments, std::string_view erl_args, bool is_elixir);
// Gives OTP's libraries, which may lie on a disk, and then the program's archive only names their release.
Program launch_command(std::string_view name, const Words& words);

// Acts on the emulator's flags that must be known before the first process.
void apply_emulator_flags(SystemOptions& options);

// Whether init has more to do than to call main/1.
bool has_boot_work();

}  // namespace clause
