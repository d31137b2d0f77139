// tools/clause/pack/app_file.cpp: splits an .app file into tokens, and picks out properties by their depth.
#include "tools/clause/pack/app_file.h"

#include <algorithm>
#include <cctype>
#include <stdexcept>

namespace clause::pack {

namespace {

// An atom, a number or a string, and how many brackets are open around it.
struct Word {
  std::string text;
  int depth;
};

[[noreturn]] void malformed() { throw std::runtime_error("not a well-formed .app file"); }

bool is_word_character(unsigned char byte) {
  return std::isalnum(byte) != 0 || byte == '_' || byte == '@' || byte > 127;
}

std::string take_quoted(std::string_view& text) {
  const char quote = text[0];
  std::string contents;
  for (size_t i = 1; i < text.size(); ++i) {
    if (text[i] == quote) {
      text.remove_prefix(i + 1);
      return contents;
    }
    if (text[i] == '\\' && i + 1 < text.size()) ++i;
    contents += text[i];
  }
  malformed();
}

// An opening bracket gives an empty word, so that two lists in a row are told apart.
std::vector<Word> split(std::string_view text) {
  std::vector<Word> words;
  int depth = 0;
  while (!text.empty()) {
    const char first = text[0];
    size_t length = 1;
    if (first == '"' || first == '\'') {
      words.push_back({take_quoted(text), depth});
      continue;
    }
    if (first == '%') {
      length = text.find('\n');
    } else if (first == '$') {
      length = text.starts_with("$\\") ? 3 : 2;
    } else if (first == '{' || first == '[') {
      words.push_back({"", depth++});
    } else if (first == '}' || first == ']') {
      --depth;
    } else if (is_word_character(first)) {
      length = std::ranges::find_if_not(text, is_word_character) - text.begin();
      words.push_back({std::string(text.substr(0, length)), depth});
    }
    text.remove_prefix(std::min(length, text.size()));
  }
  if (depth != 0) malformed();
  return words;
}

}  // namespace

AppFile parse_app_file(std::string_view text) {
  constexpr int kPropertyDepth = 3;  // {application, Name, [{Key, Value}]}
  const std::vector<Word> words = split(text);
  if (words.size() < 4 || words[1].text != "application") malformed();

  AppFile app;
  std::string key;
  for (size_t i = 1; i < words.size(); ++i) {
    const auto& [word, depth] = words[i];
    if (depth < kPropertyDepth || word.empty()) continue;
    if (words[i - 1].depth < kPropertyDepth) {
      key = word;
    } else if (key == "vsn" && depth == kPropertyDepth) {
      app.version = word;
    } else if (key == "mod" && app.start_module.empty()) {
      app.start_module = word;
    } else if (key == "applications" || key == "included_applications") {
      app.dependencies.push_back(word);
    } else if (key == "optional_applications") {
      app.optional_dependencies.push_back(word);
    }
  }
  return app;
}

}  // namespace clause::pack
