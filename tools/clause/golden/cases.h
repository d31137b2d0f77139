// tools/clause/golden/cases.h: finds golden cases and reads their header lines. docs/testing.md gives the format.
//
// Threads: no shared state.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace clause::golden {

struct Case {
  std::string folder;  // Absolute.
  std::string module;
  std::string extension;  // .erl, .exs, .gleam or .cbc
  std::vector<std::string> arguments;
  int status = 0;
  int oldest_release = 0;
  double timeout_seconds = 30;
  bool clause_only = false;
  // The reasons to skip it. Each is empty if the case runs there too.
  std::string why_no_gc_stress;
  std::string why_no_windows;
  std::string why_no_emulator;
  std::string why_only_windows;

  std::string group() const { return folder.substr(folder.rfind('/') + 1); }
  std::string name() const { return group() + "/" + module; }
  std::string program() const { return file(extension); }
  bool is_packed() const { return extension == ".cbc"; }
  bool is_erlang() const { return extension == ".erl"; }
  std::string file(std::string_view suffix) const { return folder + "/" + module + std::string(suffix); }
};

// The cases at or under `paths` whose names contain `filter`, sorted by path. Throws std::runtime_error for a path
// that holds no case and for a malformed header line.
std::vector<Case> find_cases(const std::vector<std::string>& paths, std::string_view filter);

// Splits text into words by the shell's quoting rules, without expanding anything. Throws if a quote is left open.
std::vector<std::string> split_words(std::string_view text);

// Empty if the file cannot be read.
std::optional<std::string> read_text(const std::string& path);
void write_text(const std::string& path, std::string_view text);

}  // namespace clause::golden
