// ports/this_program.h: the VM as a process of the system: its executable, its variables, and how it is replaced.
//
// Threads: any, but variables are set only before there is a second thread.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace clause::ports::system {

// The first thing that main() does.
void prepare_program();

int64_t process_id();
bool has_process(int64_t id);

// Runs no destructor and flushes nothing.
[[noreturn]] void exit_at_once(int status);

// Where the executable lies. Throws std::filesystem::filesystem_error if the system cannot say.
std::filesystem::path own_executable();
// A path that opens it, on Linux even after it has been replaced.
std::string own_executable_alias();
// What it may have been started as, the likeliest first.
std::vector<std::string> own_executable_names();

// The C library's environment, which ports/environment.h copies at its first use. Each entry is NAME=VALUE.
std::vector<std::string> own_variables();
// Gives false for a name that no variable can have.
bool set_variable(const std::string& name, const std::optional<std::string>& value);
bool is_same_variable_name(std::string_view one, std::string_view other);

// Where this user's programs keep their caches, or nothing.
std::string user_cache_folder();

// Between the folders of a list such as PATH.
extern const char kListSeparator;

// The last part of a program's path, without the .exe of Windows.
std::string command_name(std::string_view path);

// Runs another program in place of this one; Windows waits for it instead, and ends with its status. A name without a
// folder is sought on PATH, unless an environment is given. Throws std::system_error.
[[noreturn]] void become_program(const std::string& file, const std::vector<std::string>& arguments,
                                 const std::optional<std::vector<std::string>>& environment = std::nullopt);

// Makes a descriptor that of this number too, for such a program.
void pass_descriptor_as(int descriptor, int number);

// Goes on in a process that has no terminal and no standard streams, while the caller's own ends. Windows starts that
// process anew, so what came before this call happens twice. Throws std::system_error.
void detach();

}  // namespace clause::ports::system
