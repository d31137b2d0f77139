// tools/clause/support/command.cpp: spawns a command, feeds it, and watches it until it ends or must be ended.
//
// Output goes to temporary files, not pipes, so a child of the command that keeps them open holds nothing up.
#include "tools/clause/support/command.h"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <memory>
#include <sstream>
#include <string_view>
#include <system_error>

namespace clause {
namespace {

constexpr off_t kOutputLimit = off_t{256} << 20;
constexpr int kLongestPauseMs = 8;

std::atomic<bool> interrupt_seen;

struct FileCloser {
  void operator()(FILE* file) const { std::fclose(file); }
};
using File = std::unique_ptr<FILE, FileCloser>;

File checked(FILE* file) {
  if (!file) throw std::system_error(errno, std::generic_category(), "cannot capture a command's output");
  return File(file);
}

off_t size_of(const File& file) {
  struct stat status{};
  fstat(fileno(file.get()), &status);
  return status.st_size;
}

std::string contents_of(const File& file) {
  std::string text(std::min(size_of(file), kOutputLimit), '\0');
  std::rewind(file.get());
  text.resize(std::fread(text.data(), 1, text.size(), file.get()));
  return text;
}

std::vector<char*> pointers_to(const std::vector<std::string>& words) {
  std::vector<char*> pointers;
  for (const std::string& word : words) pointers.push_back(const_cast<char*>(word.c_str()));
  return pointers;
}

std::vector<char*> environment_with(const std::vector<std::string>& variables) {
  std::vector<char*> entries = pointers_to(variables);
  for (char** entry = environ; *entry; ++entry) {
    const std::string_view name(*entry, std::strcspn(*entry, "=") + 1);
    const auto replaces = [&](const std::string& variable) { return variable.starts_with(name); };
    if (std::ranges::none_of(variables, replaces)) entries.push_back(*entry);
  }
  entries.push_back(nullptr);
  return entries;
}

pid_t spawn(const Command& command, const File& input, const File& output, const File& errors) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, fileno(input.get()), STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&actions, fileno(output.get()), STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, fileno(errors.get()), STDERR_FILENO);
  posix_spawn_file_actions_addclosefrom_np(&actions, STDERR_FILENO + 1);
  posix_spawn_file_actions_addchdir_np(&actions, command.folder.c_str());

  // A command must behave the same whatever signals this program ignores or inherited as ignored.
  sigset_t all_signals;
  sigfillset(&all_signals);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigdefault(&attributes, &all_signals);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGDEF);

  std::vector<char*> words = pointers_to(command.words);
  words.push_back(nullptr);
  pid_t child = 0;
  const int error =
      posix_spawnp(&child, words[0], &actions, &attributes, words.data(), environment_with(command.variables).data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (error) throw std::system_error(error, std::generic_category(), "cannot run " + command.words[0]);
  return child;
}

// Leaves the child a zombie, so that its id still names its process group.
bool has_ended(pid_t child) {
  siginfo_t info{};
  return waitid(P_PID, child, &info, WEXITED | WNOHANG | WNOWAIT) == 0 && info.si_pid != 0;
}

// Writes what the pipe takes now, and closes it once there is nothing more to write or nobody to read.
void feed(File& pipe, std::string_view& unsent) {
  if (!pipe) return;
  const ssize_t sent = write(fileno(pipe.get()), unsent.data(), unsent.size());
  if (sent > 0) unsent.remove_prefix(sent);
  if (unsent.empty() || (sent < 0 && errno == EPIPE)) pipe.reset();
}

}  // namespace

CommandResult run_command(const Command& command) {
  const File output = checked(std::tmpfile());
  const File errors = checked(std::tmpfile());
  int ends[2];
  if (pipe2(ends, O_CLOEXEC) != 0) throw std::system_error(errno, std::generic_category(), "cannot make a pipe");
  File input = checked(fdopen(ends[1], "w"));
  fcntl(ends[1], F_SETFL, O_NONBLOCK);
  const pid_t child = spawn(command, checked(fdopen(ends[0], "r")), output, errors);

  CommandResult result;
  std::string_view unsent = command.input;
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::duration<double>(command.timeout_seconds);
  for (int pause_ms = 1; result.abnormal_end.empty() && !has_ended(child); ++pause_ms) {
    feed(input, unsent);
    pollfd room{.fd = input ? fileno(input.get()) : -1, .events = POLLOUT};
    poll(&room, 1, std::min(pause_ms, kLongestPauseMs));
    if (interrupted()) {
      result.abnormal_end = "interrupted";
    } else if (std::chrono::steady_clock::now() > deadline) {
      result.abnormal_end = (std::ostringstream() << "no end after " << command.timeout_seconds << " s").str();
    } else if (size_of(output) + size_of(errors) > kOutputLimit) {
      result.abnormal_end = "more than " + std::to_string(kOutputLimit >> 20) + " MiB of output";
    }
  }

  kill(-child, SIGKILL);
  int status = 0;
  waitpid(child, &status, 0);
  if (WIFEXITED(status)) {
    result.status = WEXITSTATUS(status);
  } else if (result.abnormal_end.empty()) {
    result.abnormal_end = std::string("ended by a signal: ") + strsignal(WTERMSIG(status));
  }
  result.output = contents_of(output);
  result.errors = contents_of(errors);
  return result;
}

void become(std::vector<std::string> command) {
  constexpr int kCannotRunStatus = 126, kNotFoundStatus = 127;
  std::vector<char*> words;
  words.reserve(command.size() + 1);
  for (std::string& word : command) words.push_back(word.data());
  words.push_back(nullptr);
  execvp(words[0], words.data());
  const int error = errno;
  std::fprintf(stderr, "clause: %s: %s\n", words[0], std::strerror(error));
  _exit(error == ENOENT ? kNotFoundStatus : kCannotRunStatus);
}

void catch_interrupts() {
  for (const int number : {SIGINT, SIGTERM}) std::signal(number, [](int) { interrupt_seen = true; });
  std::signal(SIGPIPE, SIG_IGN);
}

bool interrupted() { return interrupt_seen; }

}  // namespace clause
