// ports/posix/this_program.cpp: the VM's own process, on POSIX systems. basics.cpp finds its executable.
//
// Threads: see the header.
#include "ports/this_program.h"

#include <fcntl.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <system_error>

#include "ports/affinity.h"
#include "ports/posix/calls.h"

extern "C" char** environ;  // NOLINT(readability-redundant-declaration): macOS has it in no header

namespace clause::ports::system {

const char kListSeparator = ':';

std::string command_name(std::string_view path) { return std::string(path.substr(path.rfind('/') + 1)); }

void prepare_program() {}

int64_t process_id() { return getpid(); }

bool has_process(int64_t id) { return kill(static_cast<pid_t>(id), 0) == 0 || errno != ESRCH; }

void exit_at_once(int status) { _exit(status); }

std::vector<std::string> own_variables() {
  std::vector<std::string> entries;
  for (char** entry = environ; *entry != nullptr; ++entry) entries.emplace_back(*entry);
  return entries;
}

bool set_variable(const std::string& name, const std::optional<std::string>& value) {
  return (value ? setenv(name.c_str(), value->c_str(), 1) : unsetenv(name.c_str())) == 0;
}

bool is_same_variable_name(std::string_view one, std::string_view other) { return one == other; }

std::string user_cache_folder() {
  const char* cache = std::getenv("XDG_CACHE_HOME");
  const char* home = std::getenv("HOME");
  if (cache != nullptr && cache[0] == '/') return cache;
  return home != nullptr && home[0] == '/' ? std::string(home) + "/.cache" : "";
}

void become_program(const std::string& file, const std::vector<std::string>& arguments,
                    const std::optional<std::vector<std::string>>& environment) {
  shed_inherited_binding();
  if (environment) {
    execve(file.c_str(), posix::c_strings(arguments).data(), posix::c_strings(*environment).data());
  } else {
    execvp(file.c_str(), posix::c_strings(arguments).data());
  }
  throw std::system_error(errno, std::generic_category(), file);
}

void pass_descriptor_as(int descriptor, int number) { dup2(descriptor, number); }

// The second fork leaves a process that leads no session, and so can never gain a terminal.
void detach() {
  for (const bool is_first : {true, false}) {
    const pid_t child = fork();
    if (child < 0) throw std::system_error(errno, std::generic_category(), "-detached");
    if (child > 0) _exit(0);
    if (is_first) setsid();
  }
  const int nothing = open("/dev/null", O_RDWR);
  for (const int descriptor : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) dup2(nothing, descriptor);
  if (nothing > STDERR_FILENO) close(nothing);
}

}  // namespace clause::ports::system
