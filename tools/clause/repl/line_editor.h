// tools/clause/repl/line_editor.h: reads lines from standard input, with editing and history if that is a terminal.
//
// Threads: the main one. There can be only one editor.
#pragma once

#include <functional>
#include <string>
#include <vector>

struct editline;
struct history;

namespace clause::repl {

class LineEditor {
public:
  struct Completion {
    std::string insertion;
    std::vector<std::string> choices;  // shown if there is nothing to insert
  };
  using Completer = std::function<Completion(std::string_view before_cursor)>;

  enum class Ending { line, end_of_input, abandoned };

  // Waits until standard input can be read, and gives true; or gives false to abandon the line.
  using Waiter = std::function<bool()>;

  LineEditor(Completer completer, Waiter waiter);
  LineEditor(const LineEditor&) = delete;
  LineEditor& operator=(const LineEditor&) = delete;
  ~LineEditor();

  // The line keeps its newline.
  Ending read(const std::string& prompt, std::string& line);

private:
  static LineEditor& owner_of(editline* editor);
  int read_character(wchar_t& character);
  unsigned char complete();
  void remember(const std::string& line);

  Completer completer_;
  Waiter waiter_;
  bool abandoned_ = false;
  std::string prompt_;
  std::string history_file_;  // empty if the history is not kept
  editline* editor_;
  struct history* history_;
};

}  // namespace clause::repl
