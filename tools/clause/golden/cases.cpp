// tools/clause/golden/cases.cpp: walks folders for cases, and parses the `%% key: value` lines in each.
#include "tools/clause/golden/cases.h"

#include <cctype>
#include <charconv>
#include <filesystem>
#include <fstream>
#include <set>
#include <sstream>
#include <stdexcept>
#include <utility>

namespace clause::golden {
namespace {

namespace fs = std::filesystem;

template <class Number>
Number parse_number(const std::string& text) {
  const std::vector<std::string> words = split_words(text);
  if (words.size() == 1) {
    Number number{};
    const char* end = words[0].data() + words[0].size();
    const auto [stop, error] = std::from_chars(words[0].data(), end, number);
    if (error == std::errc() && stop == end && number >= 0) return number;
  }
  throw std::runtime_error("expected one number");
}

std::string parse_reason(const std::string& text) {
  const size_t start = text.find_first_not_of(' ');
  if (start == std::string::npos) throw std::runtime_error("expected a reason");
  return text.substr(start);
}

void apply_header_line(Case& test, const std::string& line) {
  const std::string_view prefix = test.is_erlang() ? "%% " : test.extension == ".exs" ? "# " : "// ";
  const size_t colon = line.find(':');
  if (!line.starts_with(prefix) || colon == std::string::npos) return;
  const std::string key = line.substr(prefix.size(), colon - prefix.size());
  const std::string value = line.substr(colon + 1);
  if (key == "args") test.arguments = split_words(value);
  if (key == "status") test.status = parse_number<int>(value);
  if (key == "timeout") test.timeout_seconds = parse_number<double>(value);
  if (key == "otp") test.oldest_release = parse_number<int>(value);
  if (key == "clause-only") test.clause_only = true;
  if (key == "no-gc-stress") test.why_no_gc_stress = parse_reason(value);
  if (key == "no-windows") test.why_no_windows = parse_reason(value);
  if (key == "no-emulator") test.why_no_emulator = parse_reason(value);
  if (key == "only-windows") test.why_only_windows = parse_reason(value);
}

void read_header(Case& test) {
  const std::string path = test.program();
  std::ifstream source(path);
  if (!source) throw std::runtime_error("cannot read " + path);
  std::string line;
  for (int number = 1; std::getline(source, line); ++number) {
    try {
      apply_header_line(test, line);
    } catch (const std::runtime_error& error) {
      throw std::runtime_error(path + ":" + std::to_string(number) + ": " + error.what());
    }
  }
}

// A packed file beside its source is no second case, and Elixir and Gleam files without a transcript may be helpers.
bool is_case(const fs::path& file, bool is_named) {
  const auto has_sibling = [&](const char* extension) {
    return fs::exists(fs::path(file).replace_extension(extension));
  };
  const fs::path extension = file.extension();
  if (extension == ".cbc") return is_named || !(has_sibling(".erl") || has_sibling(".exs") || has_sibling(".gleam"));
  if (extension == ".exs" || extension == ".gleam") return is_named || (has_sibling(".out") && !has_sibling(".erl"));
  return extension == ".erl";
}

void add_sources(const std::string& path, std::set<fs::path>& sources) {
  const auto add_if_source = [&](const fs::path& file) {
    if (!is_case(file, file == path) || !fs::is_regular_file(file)) return false;
    sources.insert(fs::absolute(file).lexically_normal());
    return true;
  };
  bool found = add_if_source(path);
  if (fs::is_directory(path)) {
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(path)) found |= add_if_source(entry);
  }
  if (!found)
    throw std::runtime_error(path + " is neither a case (.erl, .exs, .gleam or .cbc) nor a folder that holds one");
}

}  // namespace

std::vector<Case> find_cases(const std::vector<std::string>& paths, std::string_view filter) {
  std::set<fs::path> sources;
  for (const std::string& path : paths) add_sources(path, sources);
  std::vector<Case> cases;
  for (const fs::path& source : sources) {
    Case test{.folder = source.parent_path(), .module = source.stem(), .extension = source.extension()};
    if (test.name().find(filter) == std::string::npos) continue;
    test.clause_only = test.is_packed();
    if (!test.is_packed()) read_header(test);
    cases.push_back(std::move(test));
  }
  return cases;
}

std::vector<std::string> split_words(std::string_view text) {
  std::vector<std::string> words;
  bool in_word = false;
  char open_quote = 0;
  for (size_t i = 0; i < text.size(); ++i) {
    const char letter = text[i];
    if (!open_quote && std::isspace(static_cast<unsigned char>(letter))) {
      in_word = false;
      continue;
    }
    if (!std::exchange(in_word, true)) words.emplace_back();
    const char next = i + 1 < text.size() ? text[i + 1] : '\0';
    if (letter == '\\' && next && (!open_quote || (open_quote == '"' && (next == '"' || next == '\\')))) {
      words.back() += text[++i];
    } else if (open_quote ? letter == open_quote : letter == '"' || letter == '\'') {
      open_quote = open_quote ? '\0' : letter;
    } else {
      words.back() += letter;
    }
  }
  if (open_quote) throw std::runtime_error("a quote is not closed in: " + std::string(text));
  return words;
}

std::optional<std::string> read_text(const std::string& path) {
  const std::ifstream file(path, std::ios::binary);
  if (!file) return std::nullopt;
  std::ostringstream text;
  text << file.rdbuf();
  return std::move(text).str();
}

void write_text(const std::string& path, std::string_view text) {
  std::ofstream file(path, std::ios::binary);
  if (!(file << text << std::flush)) throw std::runtime_error("cannot write " + path);
}

}  // namespace clause::golden
