// tools/clause/pack/term_text.cpp: reads words, quotes and brackets, and passes over everything else.
#include "tools/clause/pack/term_text.h"

#include <algorithm>
#include <cctype>
#include <stdexcept>

namespace clause::pack {

namespace {

constexpr size_t kDeepestNesting = 500;

const TextTerm& empty_term() {
  static const TextTerm empty;
  return empty;
}

bool is_word_character(unsigned char byte) {
  return std::isalnum(byte) != 0 || byte == '_' || byte == '@' || byte > 127;
}

std::string take_quoted(std::string_view& text) {
  const std::string_view quote = text.substr(0, text.starts_with(R"(""")") ? 3 : 1);
  std::string contents;
  for (size_t i = quote.size(); i < text.size(); ++i) {
    if (text.substr(i).starts_with(quote)) {
      text.remove_prefix(i + quote.size());
      return contents;
    }
    const bool is_escaped = quote.size() == 1 && text[i] == '\\' && ++i < text.size();
    if (i < text.size()) contents += is_escaped && text[i] == 'n' ? '\n' : text[i];
  }
  throw std::runtime_error("a quote is not closed");
}

}  // namespace

const TextTerm& TextTerm::operator[](size_t position) const {
  return position < items.size() ? items[position] : empty_term();
}

const TextTerm& TextTerm::entry(std::string_view key) const {
  const auto found = std::ranges::find_if(items, [&](const TextTerm& item) { return item[0].text == key; });
  return found == items.end() ? empty_term() : *found;
}

std::vector<std::string> TextTerm::words() const {
  std::vector<std::string> all;
  if (!text.empty()) all.push_back(text);
  for (const TextTerm& item : items) std::ranges::move(item.words(), std::back_inserter(all));
  return all;
}

TextTerm parse_terms(std::string_view text) {
  if (text.substr(0, 4).find('\0') != std::string_view::npos) throw std::runtime_error("not text in UTF-8");
  std::vector<TextTerm> open(1);
  bool follows_string = false;
  for (text = without_byte_order_mark(text); !text.empty();) {
    const char first = text[0];
    std::vector<TextTerm>& items = open.back().items;
    size_t length = 1;
    if (first == '"' || first == '\'') {
      if (!follows_string) items.emplace_back();
      items.back().text += take_quoted(text);
      length = 0;
    } else if (first == '%') {
      length = text.find('\n');
    } else if (text.starts_with("${") && text.size() > 2 && is_word_character(text[2])) {
      length = std::min(text.find('}'), text.size()) + 1;  // a variable, in a template
    } else if (first == '$') {
      length = text.starts_with("$\\") ? 3 : 2;
    } else if (first == '{' || first == '[') {
      if (open.size() > kDeepestNesting) throw std::runtime_error("terms are nested more than 500 deep");
      open.emplace_back();
    } else if (first == '}' || first == ']') {
      if (open.size() == 1) throw std::runtime_error("a bracket is not opened");
      open[open.size() - 2].items.push_back(std::move(open.back()));
      open.pop_back();
    } else if (is_word_character(first)) {
      length = std::ranges::find_if_not(text, is_word_character) - text.begin();
      items.push_back({.text = std::string(text.substr(0, length))});
    }
    if (first != '%' && std::isspace(static_cast<unsigned char>(first)) == 0) follows_string = first == '"';
    text.remove_prefix(std::min(length, text.size()));
  }
  if (open.size() != 1) throw std::runtime_error("a bracket is not closed");
  return std::move(open[0]);
}

TextTerm read_terms(const fs::path& file, Storage& storage) {
  const Bytes contents = storage.read(file);
  try {
    return parse_terms(bytecode::as_text(contents));
  } catch (const std::runtime_error& error) {
    throw std::runtime_error(file.string() + ": " + error.what());
  }
}

std::string_view without_byte_order_mark(std::string_view text) {
  constexpr std::string_view kMark = "\xef\xbb\xbf";
  return text.substr(text.starts_with(kMark) ? kMark.size() : 0);
}

}  // namespace clause::pack
