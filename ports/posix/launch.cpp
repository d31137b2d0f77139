// ports/posix/launch.cpp: what a new child does before it becomes its program.
//
// Threads: any.
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>

#include "ports/affinity.h"
#include "ports/posix/calls.h"
#include "ports/posix/extensions.h"
#include "ports/threads.h"

namespace clause::ports::posix {
namespace {

struct Plan {
  const Launch& launch;
  std::vector<char*> arguments;
  std::vector<char*> environment;
};

// The next three functions run in the child, perhaps on the parent's memory: they only make system calls.

bool place_streams(const std::vector<Launch::Stream>& streams) {
  constexpr int kFirstUnused = Launch::kLastChildStream + 1;
  std::array<int, kFirstUnused> sources{};
  sources.fill(-1);
  for (const auto [ours, theirs] : streams) sources[theirs] = ours;
  for (int target = 0; target < kFirstUnused; ++target) {
    if (sources[target] >= 0 && dup2(sources[target], target) < 0) return false;
    if (sources[target] < 0 && target > STDERR_FILENO) close(target);
  }
  close_descriptors_from(kFirstUnused);
  return true;
}

void restore_default_signals() {
  struct sigaction action{};
  action.sa_handler = SIG_DFL;
  for (int number = 1; number < NSIG; ++number) sigaction(number, &action, nullptr);
  sigset_t none;
  sigemptyset(&none);
  pthread_sigmask(SIG_SETMASK, &none, nullptr);
}

[[noreturn]] void become(const void* argument) {
  const auto& [launch, arguments, environment] = *static_cast<const Plan*>(argument);
  setsid();
  if (place_streams(launch.streams) && (!launch.directory || chdir(launch.directory->c_str()) == 0)) {
    restore_descriptor_limit();
    restore_default_signals();
    shed_inherited_binding();
    execve(launch.file.c_str(), arguments.data(), environment.data());
  }
  _exit(errno);
}

}  // namespace

std::vector<char*> c_strings(const std::vector<std::string>& strings) {
  std::vector<char*> pointers;
  pointers.reserve(strings.size() + 1);
  for (const std::string& text : strings) pointers.push_back(const_cast<char*>(text.c_str()));
  pointers.push_back(nullptr);
  return pointers;
}

pid_t launch(const Launch& launch) {
  const Plan plan{launch, c_strings(launch.arguments), c_strings(launch.environment)};
  const SignalsBlocked blocked;  // No handler of ours may run in the child.
  return fork_to_exec(become, &plan);
}

}  // namespace clause::ports::posix
