// ports/posix/terminal.cpp: terminal modes, and the handlers that undo them.
//
// Threads: a mutex orders changes of mode. Handlers take no lock: they read `original`, which is written once before
// they are installed, and an atomic description of the mode.
#include "ports/terminal.h"

#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <csignal>
#include <mutex>

namespace clause::ports {
namespace {

struct alignas(2) Setting {
  TerminalMode mode = TerminalMode::lines;
  bool reads_interrupt = false;
};

termios original{};
std::atomic<Setting> wanted;
std::atomic<bool> has_ended{false};

int apply(Setting setting) {
  termios attributes = original;
  if (setting.mode != TerminalMode::lines) attributes.c_lflag &= ~ECHO;
  if (setting.mode == TerminalMode::hidden_lines) attributes.c_lflag |= ECHONL;
  if (setting.mode == TerminalMode::keys || setting.mode == TerminalMode::raw) {
    attributes.c_lflag &= ~ICANON;
    attributes.c_iflag &= ~(ICRNL | INLCR | ISTRIP);
    attributes.c_cc[VMIN] = 1;
    attributes.c_cc[VTIME] = 0;
  }
  if (setting.mode == TerminalMode::keys) attributes.c_oflag |= OPOST | ONLCR;
  if (setting.mode == TerminalMode::raw) attributes.c_oflag &= ~OPOST;
  if (setting.reads_interrupt) attributes.c_cc[VINTR] = _POSIX_VDISABLE;
  return tcsetattr(STDIN_FILENO, TCSANOW, &attributes) == 0 ? 0 : errno;
}

// The terminal of a job in the background is another program's.
void apply_in_foreground(Setting setting) {
  const pid_t foreground = tcgetpgrp(STDIN_FILENO);
  if (foreground < 0 || foreground == getpgrp()) apply(setting);
}

void undo_mode() {
  if (wanted.load().mode != TerminalMode::lines) apply_in_foreground({});
}

void redo_mode(int /*signal*/) {
  const int saved = errno;
  if (!has_ended && wanted.load().mode != TerminalMode::lines) apply_in_foreground(wanted);
  errno = saved;
}

void install(int signal, void (*handler)(int), int flags) {
  struct sigaction action{};
  action.sa_handler = handler;
  action.sa_flags = SA_RESTART | flags;
  sigaction(signal, &action, nullptr);
}

constexpr int kThenAsUsual = static_cast<int>(SA_RESETHAND | SA_NODEFER);

// Returns from raise() only after a stop.
void undo_mode_and_obey(int signal) {
  const int saved = errno;
  undo_mode();
  static_cast<void>(raise(signal));
  install(signal, undo_mode_and_obey, kThenAsUsual);
  redo_mode(signal);
  errno = saved;
}

bool is_unhandled(int signal) {
  struct sigaction action{};
  return sigaction(signal, nullptr, &action) == 0 && action.sa_handler == SIG_DFL;
}

int remember_terminal() {
  if (tcgetattr(STDIN_FILENO, &original) != 0) return errno;
  for (const int signal :
       {SIGTSTP, SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGTRAP, SIGSYS, SIGUSR2, SIGALRM, SIGVTALRM, SIGXCPU}) {
    if (is_unhandled(signal)) install(signal, undo_mode_and_obey, kThenAsUsual);
  }
  if (is_unhandled(SIGCONT)) install(SIGCONT, redo_mode, 0);
  return 0;
}

}  // namespace

bool is_terminal(int descriptor) { return isatty(descriptor) == 1; }

std::optional<WindowSize> window_size(int descriptor) {
  winsize size{};
  if (ioctl(descriptor, TIOCGWINSZ, &size) != 0 || size.ws_col == 0 || size.ws_row == 0) return std::nullopt;
  return WindowSize{size.ws_col, size.ws_row};
}

int set_terminal_mode(TerminalMode mode, bool reads_interrupt) {
  static std::mutex mutex;
  const std::lock_guard lock(mutex);
  if (mode == TerminalMode::lines && wanted.load().mode == mode) return 0;
  static const int error = remember_terminal();
  if (error != 0) return error;
  wanted = {mode, reads_interrupt};
  const int failure = apply(wanted);
  // The end may have come since the caller's time slice began.
  if (has_ended) undo_mode();
  return failure;
}

void restore_terminal() {
  has_ended = true;
  undo_mode();
}

}  // namespace clause::ports
