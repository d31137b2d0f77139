// ports/terminal.h: the mode of the terminal on standard input, which the program leaves as it found it.
//
// Threads: any. restore_terminal() may also be called from a signal's handler.
#pragma once

#include <cstdint>
#include <optional>

namespace clause::ports {

enum class TerminalMode : uint8_t {
  lines,         // as it was found
  hidden_lines,  // without echo
  keys,          // each key as it is pressed, without echo
  raw,           // the same, and a newline in output no longer returns the cursor
};

bool is_terminal(int descriptor);

struct WindowSize {
  int columns;
  int rows;
};
std::optional<WindowSize> window_size(int descriptor);

// With `reads_interrupt`, Ctrl-C is a key like any other. Returns 0 or an errno. From the first change on, the
// terminal is restored when a signal stops the program or ends it, and set again when the program goes on.
int set_terminal_mode(TerminalMode mode, bool reads_interrupt);

// For the end of the program. No mode can be set afterwards.
void restore_terminal();

}  // namespace clause::ports
