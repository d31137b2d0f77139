// vm/launch/erl_words.cpp: splits texts into words, and joins the sources of flags.
#include "vm/launch/erl_words.h"

#include <algorithm>
#include <cstdlib>
#include <system_error>

#include "bytecode/bytes.h"
#include "ports/mapped_file.h"

namespace clause {
namespace {

constexpr std::string_view kBlanks = " \t\n\r\f\v", kByteOrderMark = "\xef\xbb\xbf";
constexpr int kDeepestFile = 32;

// Takes text up to the first of these characters, or all of it.
std::string_view take_until(std::string_view& text, std::string_view ends) {
  const std::string_view taken = text.substr(0, text.find_first_of(ends));
  text.remove_prefix(taken.size());
  return taken;
}

std::string_view take_one(std::string_view& text) {
  const std::string_view taken = text.substr(0, 1);
  text.remove_prefix(taken.size());
  return taken;
}

bool skip_blanks(std::string_view& text) {
  text.remove_prefix(std::min(text.find_first_not_of(kBlanks), text.size()));
  return !text.empty();
}

std::string take_word(std::string_view& text, Comments comments) {
  std::string word;
  while (!text.empty() && kBlanks.find(text[0]) == std::string_view::npos) {
    if (text[0] == '#' && comments == Comments::after_hash) break;
    const std::string_view character = take_one(text);
    if (character == "\"" || character == "'") {
      word += take_until(text, character);
      take_one(text);
    } else {
      word += character == "\\" ? take_one(text) : character;
    }
  }
  return word;
}

class Gatherer {
public:
  void add(const Words& words, int depth = 0) {
    if (words.empty()) return;
    for (auto word = words.begin(); word != words.end(); ++word) {
      if (*word == "-extra") {
        extra_.insert(extra_.end(), word + 1, words.end());
        break;
      }
      if (*word == "-S") {
        last_call_ = {"-noshell", "-S", std::to_string(words.end() - word - 1)};
        last_call_.insert(last_call_.end(), word + 1, words.end());
        break;
      }
      if (*word != "-args_file") {
        flags_.push_back(*word);
      } else if (++word == words.end()) {
        throw FlagError("-args_file needs the name of a file");
      } else {
        add_file(*word, depth + 1);
      }
    }
    flags_.emplace_back("--");  // The last flag of one source takes no values from the next.
  }

  void add_variable(const std::string& name) {
    if (const char* text = std::getenv(name.c_str())) add(split_quoted(text, Comments::none));
  }

  Words finish() {
    std::ranges::move(last_call_, std::back_inserter(flags_));
    flags_.emplace_back("-extra");
    std::ranges::move(extra_, std::back_inserter(flags_));
    return std::move(flags_);
  }

private:
  void add_file(const std::string& path, int depth) {
    if (depth > kDeepestFile) throw FlagError("-args_file " + path + ": the file includes itself");
    try {
      const ports::MappedFile file(path);
      std::string_view text = bytecode::as_text(file.bytes());
      if (text.starts_with(kByteOrderMark)) text.remove_prefix(kByteOrderMark.size());
      if (text.find('\0') != std::string_view::npos) throw FlagError("-args_file " + path + ": not text in UTF-8");
      add(split_quoted(text, Comments::after_hash), depth);
    } catch (const std::system_error& error) {
      throw FlagError(std::string("-args_file ") + error.what());
    }
  }

  Words flags_, last_call_, extra_;
};

}  // namespace

Words split_quoted(std::string_view text, Comments comments) {
  Words words;
  while (skip_blanks(text)) {
    if (text[0] == '#' && comments == Comments::after_hash) {
      take_until(text, "\n");
    } else {
      words.push_back(take_word(text, comments));
    }
  }
  return words;
}

std::string quoted(const Words& words) {
  std::string text;
  for (const std::string& word : words) {
    text += '"';
    for (const char character : word) text += character == '"' ? std::string(R"("\"")") : std::string(1, character);
    text += "\" ";
  }
  return text;
}

Words split_at_blanks(std::string_view text) {
  Words words;
  while (skip_blanks(text)) words.emplace_back(take_until(text, kBlanks));
  return words;
}

Words gather_words(const Words& given, bool reads_variables) {
  Gatherer gatherer;
  if (reads_variables) gatherer.add_variable("ERL_AFLAGS");
  gatherer.add(given);
  if (reads_variables) gatherer.add_variable("ERL_FLAGS");
  if (reads_variables) gatherer.add_variable("ERL_ZFLAGS");
  return gatherer.finish();
}

}  // namespace clause
