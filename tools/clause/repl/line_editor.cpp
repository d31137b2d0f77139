// tools/clause/repl/line_editor.cpp: the only file that knows libedit.
#include "tools/clause/repl/line_editor.h"

#include <histedit.h>
#include <unistd.h>

#include <clocale>
#include <cstdlib>
#include <cwchar>
#include <filesystem>

namespace clause::repl {
namespace {

constexpr int kHistoryLines = 1000;

std::string history_file() {
  const char* state = std::getenv("XDG_STATE_HOME");
  const char* home = std::getenv("HOME");
  if (state != nullptr && state[0] == '/') return std::string(state) + "/clause/history";
  return home != nullptr && home[0] == '/' ? std::string(home) + "/.local/state/clause/history" : "";
}

History* load_history(const std::string& file) {
  History* lines = history_init();
  HistEvent event;
  history(lines, &event, H_SETSIZE, kHistoryLines);
  history(lines, &event, H_SETUNIQUE, 1);
  history(lines, &event, H_LOAD, file.c_str());
  return lines;
}

}  // namespace

LineEditor::LineEditor(Completer completer, Waiter waiter)
    : completer_(std::move(completer)),
      waiter_(std::move(waiter)),
      history_file_(isatty(STDIN_FILENO) == 1 ? history_file() : ""),
      history_(load_history(history_file_)) {
  std::setlocale(LC_CTYPE, "C.UTF-8");  // as the VM's standard I/O, whatever the user's locale
  editor_ = el_init("clause", stdin, stdout, stderr);
  el_set(editor_, EL_CLIENTDATA, this);
  el_set(editor_, EL_EDITOR, "emacs");
  el_set(editor_, EL_SIGNAL, 1);
  el_set(editor_, EL_HIST, history, history_);
  el_set(editor_, EL_PROMPT, +[](EditLine* editor) { return owner_of(editor).prompt_.data(); });
  el_set(editor_, EL_GETCFN, +[](EditLine* editor, wchar_t* next) { return owner_of(editor).read_character(*next); });
  el_set(editor_, EL_ADDFN, "complete", "", +[](EditLine* editor, int) { return owner_of(editor).complete(); });
  el_set(editor_, EL_BIND, "^I", "complete", nullptr);
  el_set(editor_, EL_BIND, "^R", "em-inc-search-prev", nullptr);
  el_set(editor_, EL_BIND, "^W", "ed-delete-prev-word", nullptr);
  el_set(editor_, EL_BIND, "\\e[3~", "ed-delete-next-char", nullptr);
  el_source(editor_, nullptr);
}

LineEditor::~LineEditor() {
  el_end(editor_);
  history_end(history_);
}

LineEditor& LineEditor::owner_of(EditLine* editor) {
  void* owner = nullptr;
  el_get(editor, EL_CLIENTDATA, &owner);
  return *static_cast<LineEditor*>(owner);
}

LineEditor::Ending LineEditor::read(const std::string& prompt, std::string& line) {
  prompt_ = prompt;
  int count = 0;
  abandoned_ = false;
  el_set(editor_, EL_PREP_TERM, 1);  // Or the terminal would echo keys that come just after the prompt.
  const char* text = el_gets(editor_, &count);
  if (abandoned_) return Ending::abandoned;
  if (text == nullptr) return Ending::end_of_input;
  line = text;
  if (!line.ends_with('\n')) line += '\n';
  remember(line.substr(0, line.size() - 1));
  return Ending::line;
}

// Gives 1, or 0 if there are no more. Bytes that are not UTF-8 are skipped.
int LineEditor::read_character(wchar_t& character) {
  std::mbstate_t state{};
  for (;;) {
    abandoned_ = abandoned_ || !waiter_();
    char byte = 0;
    if (abandoned_ || ::read(STDIN_FILENO, &byte, 1) != 1) return 0;
    el_resize(editor_);
    const auto used = static_cast<ptrdiff_t>(std::mbrtowc(&character, &byte, 1, &state));
    if (used >= 0) return 1;
    if (used == -1) state = {};
  }
}

// The file is read again each time, so that shells that run side by side keep each other's lines.
void LineEditor::remember(const std::string& line) {
  if (line.find_first_not_of(" \t") == std::string::npos) return;
  HistEvent event;
  history(history_, &event, H_ENTER, line.c_str());
  if (history_file_.empty()) return;
  std::error_code ignored;
  std::filesystem::create_directories(std::filesystem::path(history_file_).parent_path(), ignored);
  History* saved = load_history(history_file_);
  history(saved, &event, H_ENTER, line.c_str());
  history(saved, &event, H_SAVE, history_file_.c_str());
  history_end(saved);
}

unsigned char LineEditor::complete() {
  const LineInfo* line = el_line(editor_);
  const Completion completion = completer_({line->buffer, line->cursor});
  if (!completion.insertion.empty()) {
    el_insertstr(editor_, completion.insertion.c_str());
    return CC_REFRESH;
  }
  if (completion.choices.empty()) return CC_REFRESH_BEEP;
  std::string listing = "\n";
  for (const std::string& choice : completion.choices) listing += choice + "  ";
  std::puts(listing.c_str());
  return CC_REDISPLAY;
}

}  // namespace clause::repl
