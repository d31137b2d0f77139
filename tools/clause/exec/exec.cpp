// tools/clause/exec/exec.cpp: sets PATH and Clause's two variables, which every erl that the command starts inherits.
#include "tools/clause/exec/exec.h"

#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cinttypes>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <system_error>

#include "tools/clause/support/command.h"
#include "vm/code/otp.h"

namespace clause::exec {
namespace {

// As a shell has it.
constexpr int kSignalledStatus = 128;

void put_in_front(const char* variable, const std::string& value, char separator) {
  const char* old = std::getenv(variable);
  setenv(variable, (old == nullptr || *old == '\0' ? value : value + separator + old).c_str(), 1);
}

[[noreturn]] void become_seeded(std::vector<std::string> command, std::optional<uint64_t> seed) {
  if (seed) put_in_front("CLAUSE_FLAGS", "--seed " + std::to_string(*seed), ' ');
  become(std::move(command));
}

std::string for_shell(const std::string& word) {
  const auto is_plain = [](unsigned char character) {
    return std::isalnum(character) != 0 || std::strchr("_-+=.,/:@%", character) != nullptr;
  };
  if (!word.empty() && std::ranges::all_of(word, is_plain)) return word;
  std::string text = "'";
  for (const char character : word) text += character == '\'' ? std::string("'\\''") : std::string(1, character);
  return text + "'";
}

std::string replay_command(const Options& options, uint64_t seed) {
  std::string text = "clause exec";
  if (!options.otp.empty()) text += " --otp " + for_shell(options.otp);
  text += " --seed " + std::to_string(seed);
  for (const std::string& word : options.command) text += ' ' + for_shell(word);
  return text;
}

// Gives the status as waitpid does.
int run_once(const Options& options, uint64_t seed) {
  const pid_t child = fork();
  if (child < 0) throw std::system_error(errno, std::generic_category(), "cannot start " + options.command[0]);
  if (child == 0) become_seeded(options.command, seed);
  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) continue;
  return status;
}

int try_seeds(const Options& options) {
  static_cast<void>(std::signal(SIGCHLD, SIG_DFL));  // Where it is ignored, no status can be had.
  for (uint64_t seed = 1; seed <= options.seeds; ++seed) {
    const int status = run_once(options, seed);
    if (status == 0) continue;
    const int code = WIFSIGNALED(status) ? kSignalledStatus + WTERMSIG(status) : WEXITSTATUS(status);
    std::fprintf(stderr, "clause: seed %" PRIu64 " fails with status %d. To replay it:\n  %s\n", seed, code,
                 replay_command(options, seed).c_str());
    return code;
  }
  std::fprintf(stderr, "clause: all %" PRIu64 " seeds pass\n", options.seeds);
  return 0;
}

}  // namespace

int run_exec(const Options& options) {
  const std::filesystem::path commands = commands_folder();
  // Without these the command would run on OTP, and nobody would know.
  if (!std::filesystem::exists(commands / "erl")) throw std::runtime_error((commands / "erl").string() + " is missing");
  setenv("CLAUSE_OTP", std::filesystem::absolute(choose_otp(options.otp, 0).path).c_str(), 1);
  put_in_front("PATH", commands, ':');
  if (options.seeds != 0) return try_seeds(options);
  become_seeded(options.command, options.seed);
}

}  // namespace clause::exec
