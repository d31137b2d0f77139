// tools/clause/repl/repl.cpp: starts the shell's VM, and answers its requests for lines.
#include "tools/clause/repl/repl.h"

#include <arpa/inet.h>
#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <csignal>
#include <cstdio>
#include <sstream>

#include "ports/unique_descriptor.h"
#include "tools/clause/repl/line_editor.h"
#include "tools/clause/support/files.h"

namespace clause::repl {
namespace {

constexpr int kSignalStatusBase = 128;

// The first byte of each packet to the VM.
constexpr char kLine = 'L', kAbandonedLine = 'C', kEndOfInput = 'E', kInterrupt = 'I', kCompletionWanted = 'T';

// Ctrl-C as a descriptor, which unlike a handler cannot miss one that comes just before a wait.
ports::UniqueDescriptor interrupts_as_descriptor() {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGINT);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  return ports::UniqueDescriptor(signalfd(-1, &signals, SFD_CLOEXEC));
}

class Session {
public:
  Session() {
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends) != 0) throw std::system_error(errno, std::generic_category(), "repl");
    channel_.reset(ends[0]);
    const ports::UniqueDescriptor theirs(ends[1]);
    fcntl(channel_.get(), F_SETFD, FD_CLOEXEC);
    std::string vm = own_vm();
    std::string flag = "-e";
    std::string start = "clause_repl:run(" + std::to_string(theirs.get()) + ")";
    char* const words[] = {vm.data(), flag.data(), start.data(), nullptr};
    if (const int error = posix_spawn(&vm_, vm.c_str(), nullptr, nullptr, words, environ)) {
      throw std::system_error(error, std::generic_category(), vm);
    }
    interrupts_ = interrupts_as_descriptor();
  }

  void serve() {
    LineEditor editor([this](std::string_view text) { return complete(text); },
                      [this] { return wait(true) == Event::key; });
    while (const std::optional<std::string> prompt = receive()) {
      std::string line;
      const LineEditor::Ending ending = editor.read(*prompt, line);
      if (ending != LineEditor::Ending::line && isatty(STDIN_FILENO) == 1) std::puts("");
      std::fflush(stdout);
      switch (ending) {
        case LineEditor::Ending::line: send(kLine, line); break;
        case LineEditor::Ending::abandoned: send(kAbandonedLine); break;
        case LineEditor::Ending::end_of_input: send(kEndOfInput); break;
      }
    }
  }

  int wait_for_exit() const {
    int status = 0;
    while (waitpid(vm_, &status, 0) < 0 && errno == EINTR) continue;
    return WIFSIGNALED(status) ? kSignalStatusBase + WTERMSIG(status) : WEXITSTATUS(status);
  }

private:
  enum class Event { key, interrupt, channel };

  // While it waits for a line the VM sends nothing, so the channel then stirs only when the VM ends.
  Event wait(bool for_key) const {
    pollfd sources[] = {{interrupts_.get(), POLLIN}, {channel_.get(), POLLIN}, {for_key ? STDIN_FILENO : -1, POLLIN}};
    while (poll(sources, std::size(sources), -1) < 0 && errno == EINTR) continue;
    signalfd_siginfo signal{};
    if (sources[0].revents != 0 && read(interrupts_.get(), &signal, sizeof signal) > 0) return Event::interrupt;
    return sources[1].revents != 0 ? Event::channel : Event::key;
  }

  // A failure means that the VM has ended, which the next receive() finds out.
  void send(char kind, std::string_view text = {}) const {
    const uint32_t size = htonl(static_cast<uint32_t>(1 + text.size()));
    const std::string packet = (std::string(reinterpret_cast<const char*>(&size), sizeof size) + kind).append(text);
    for (std::string_view rest = packet; !rest.empty();) {
      const ssize_t count = ::send(channel_.get(), rest.data(), rest.size(), MSG_NOSIGNAL);
      if (count < 0 && errno != EINTR) return;
      if (count > 0) rest.remove_prefix(static_cast<size_t>(count));
    }
  }

  bool receive_exactly(std::span<char> rest) const {
    while (!rest.empty()) {
      while (wait(false) == Event::interrupt) send(kInterrupt);
      const ssize_t count = recv(channel_.get(), rest.data(), rest.size(), 0);
      if (count == 0 || (count < 0 && errno != EINTR)) return false;
      if (count > 0) rest = rest.subspan(static_cast<size_t>(count));
    }
    return true;
  }

  std::optional<std::string> receive() const {
    uint32_t size = 0;
    if (!receive_exactly({reinterpret_cast<char*>(&size), sizeof size})) return {};
    std::string payload(ntohl(size), '\0');
    return receive_exactly(payload) ? std::optional(payload) : std::nullopt;
  }

  LineEditor::Completion complete(std::string_view before_cursor) const {
    send(kCompletionWanted, before_cursor);
    std::istringstream lines(receive().value_or(""));
    LineEditor::Completion completion;
    std::getline(lines, completion.insertion);
    for (std::string choice; std::getline(lines, choice);) completion.choices.push_back(choice);
    return completion;
  }

  ports::UniqueDescriptor channel_;
  ports::UniqueDescriptor interrupts_;
  pid_t vm_ = 0;
};

}  // namespace

int run_repl() {
  Session session;
  session.serve();
  return session.wait_for_exit();
}

}  // namespace clause::repl
