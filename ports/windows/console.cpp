// ports/windows/console.cpp: the console as a terminal that speaks UTF-8, whatever its code page.
//
// Threads: one mutex orders reads, one writes, and one changes of mode.
#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <mutex>

#include "ports/descriptors.h"
#include "ports/terminal.h"
#include "ports/windows/calls.h"

namespace clause::ports {
namespace {

using windows::handle_of;

constexpr size_t kCharactersPerCall = 4096;
constexpr wchar_t kControlZ = 26;

// Never destroyed: an abandoned read outlives main().
struct Console {
  std::mutex reading;
  std::string unread;
  std::wstring half_pair;

  std::mutex writing;
  std::string half_character;

  std::mutex changing;
  std::optional<DWORD> original_input_mode;
  std::optional<DWORD> original_output_mode;
  HANDLE output = nullptr;
  bool has_ended = false;
  std::atomic<bool> reads_lines{true};
};

Console& console() {
  static auto& instance = *new Console;
  return instance;
}

// The bytes at the end that only begin a character.
size_t incomplete_end(std::string_view bytes) {
  for (size_t size = 1; size <= std::min<size_t>(3, bytes.size()); ++size) {
    const auto wanted = static_cast<size_t>(std::countl_one(static_cast<uint8_t>(bytes[bytes.size() - size])));
    if (wanted != 1) return wanted > size ? size : 0;
  }
  return 0;
}

// Programs write colours and cursor movements as they would to any terminal.
void understand_escapes(Console& state, HANDLE output) {
  const std::lock_guard lock(state.changing);
  DWORD mode = 0;
  if (state.original_output_mode || state.has_ended || !GetConsoleMode(output, &mode)) return;
  state.original_output_mode = mode;
  state.output = output;
  SetConsoleMode(output, mode | ENABLE_PROCESSED_OUTPUT | ENABLE_VIRTUAL_TERMINAL_PROCESSING);
}

}  // namespace

int64_t windows::read_console(HANDLE handle, std::span<char> buffer) {
  Console& state = console();
  const std::lock_guard lock(state.reading);
  while (state.unread.empty()) {
    std::array<wchar_t, kCharactersPerCall> characters{};
    DWORD count = 0;
    // Ctrl-C ends the call with nothing read, and the error of an interruption.
    errno = error_of([&] {
      SetLastError(ERROR_SUCCESS);
      return ReadConsoleW(handle, characters.data(), characters.size(), &count, nullptr) &&
             (count > 0 || GetLastError() != ERROR_OPERATION_ABORTED);
    });
    if (errno != 0) return -1;
    if (count == 0 || (state.reads_lines && characters[0] == kControlZ)) return 0;
    std::wstring text = std::exchange(state.half_pair, {}).append(characters.data(), count);
    if (IS_HIGH_SURROGATE(text.back())) {
      state.half_pair = text.back();
      text.pop_back();
    }
    if (state.reads_lines) std::erase(text, L'\r');
    state.unread = narrow(text);
  }
  const size_t count = state.unread.copy(buffer.data(), buffer.size());
  state.unread.erase(0, count);
  return static_cast<int64_t>(count);
}

int64_t windows::write_console(HANDLE handle, std::string_view bytes) {
  Console& state = console();
  understand_escapes(state, handle);
  const std::lock_guard lock(state.writing);
  bytes = bytes.substr(0, kCharactersPerCall);
  std::string whole = std::exchange(state.half_character, {}).append(bytes);
  state.half_character = whole.substr(whole.size() - incomplete_end(whole));
  whole.resize(whole.size() - state.half_character.size());
  const std::wstring text = wide(whole);
  for (std::wstring_view rest = text; !rest.empty();) {
    DWORD count = 0;
    errno =
        error_of([&] { return WriteConsoleW(handle, rest.data(), static_cast<DWORD>(rest.size()), &count, nullptr); });
    if (errno != 0) return -1;
    rest.remove_prefix(count);
  }
  return static_cast<int64_t>(bytes.size());
}

bool is_terminal(int descriptor) {
  DWORD mode = 0;
  return GetConsoleMode(handle_of(descriptor), &mode);
}

std::optional<WindowSize> window_size(int descriptor) {
  CONSOLE_SCREEN_BUFFER_INFO screen{};
  // Only the console's output knows its size.
  const bool is_input = descriptor == kStandardInput && is_terminal(descriptor);
  if (!GetConsoleScreenBufferInfo(handle_of(is_input ? kStandardOutput : descriptor), &screen)) return std::nullopt;
  return WindowSize{screen.srWindow.Right - screen.srWindow.Left + 1, screen.srWindow.Bottom - screen.srWindow.Top + 1};
}

int set_terminal_mode(TerminalMode mode, bool reads_interrupt) {
  Console& state = console();
  understand_escapes(state, handle_of(kStandardOutput));
  const std::lock_guard lock(state.changing);
  if (state.has_ended || (mode == TerminalMode::lines && !state.original_input_mode)) return 0;
  DWORD input = 0;
  if (!GetConsoleMode(handle_of(kStandardInput), &input)) return ENOTTY;
  input = state.original_input_mode.emplace(state.original_input_mode.value_or(input));
  state.reads_lines = mode == TerminalMode::lines || mode == TerminalMode::hidden_lines;
  if (mode != TerminalMode::lines) input &= ~ENABLE_ECHO_INPUT;
  if (!state.reads_lines) input = (input & ~ENABLE_LINE_INPUT) | ENABLE_VIRTUAL_TERMINAL_INPUT;
  if (reads_interrupt) input &= ~ENABLE_PROCESSED_INPUT;
  if (DWORD output = 0; GetConsoleMode(state.output, &output)) {
    output &= ~DISABLE_NEWLINE_AUTO_RETURN;
    SetConsoleMode(state.output, mode == TerminalMode::raw ? output | DISABLE_NEWLINE_AUTO_RETURN : output);
  }
  return SetConsoleMode(handle_of(kStandardInput), input) ? 0 : windows::last_error();
}

void restore_terminal() {
  Console& state = console();
  const std::lock_guard lock(state.changing);
  state.has_ended = true;
  if (state.original_input_mode) SetConsoleMode(handle_of(kStandardInput), *state.original_input_mode);
  if (state.original_output_mode) SetConsoleMode(state.output, *state.original_output_mode);
}

}  // namespace clause::ports
