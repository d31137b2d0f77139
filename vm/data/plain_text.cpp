// vm/data/plain_text.cpp: reads the text once, keeping the open brackets on a stack.
//
// Threads: any, each with its own heap.
#include "vm/data/plain_text.h"

#include <algorithm>
#include <charconv>
#include <vector>

#include "vm/data/lists.h"
#include "vm/term/atom_limit.h"
#include "vm/term/utf8.h"

namespace clause {
namespace {

// Reading does not yield.
constexpr size_t kLongestText = size_t{128} * 1024;

constexpr std::string_view kReservedWords[] = {"after",   "and",  "andalso", "band",  "begin", "bnot", "bor",  "bsl",
                                               "bsr",     "bxor", "case",    "catch", "cond",  "div",  "else", "end",
                                               "fun",     "if",   "let",     "maybe", "not",   "of",   "or",   "orelse",
                                               "receive", "rem",  "try",     "when",  "xor"};

bool is_digit(char byte) { return byte >= '0' && byte <= '9'; }
bool is_lower(char byte) { return byte >= 'a' && byte <= 'z'; }
bool is_in_name(char byte) {
  return is_lower(byte) || is_digit(byte) || (byte >= 'A' && byte <= 'Z') || byte == '_' || byte == '@';
}
bool stands_for_itself(char byte) { return byte >= ' ' && byte <= '~' && byte != '\\'; }

Term atom_of(std::string_view name) {
  return name.size() <= kMaxAtomCharacters ? intern_within_limit(name) : Term::none();
}

class Reader {
public:
  Reader(Heap& heap, std::string_view text) : heap_(heap), rest_(text) {}

  Term read() {
    do {
      if (!read_element()) return Term::none();
      while (!brackets_.empty() && take(brackets_.back().closer)) close();
    } while (!brackets_.empty() && take(','));
    if (!brackets_.empty() || !take('.')) return Term::none();
    skip_blanks();
    return rest_.empty() ? terms_.front() : Term::none();
  }

private:
  struct Bracket {
    char closer;
    size_t first_term;
  };

  // Opens brackets up to the next simple term, which it reads, or up to the end of an empty pair.
  bool read_element() {
    for (bool is_list = false; (is_list = take('[')) || take('{');) {
      brackets_.push_back({is_list ? ']' : '}', terms_.size()});
      if (is_next(brackets_.back().closer)) return true;
    }
    return !terms_.emplace_back(simple_term()).is_none();
  }

  void close() {
    const auto [closer, first_term] = brackets_.back();
    brackets_.pop_back();
    const std::span<const Term> elements = std::span(terms_).subspan(first_term);
    const Term term = closer == ']' ? heap_.list_of(elements) : heap_.tuple_of(elements);
    terms_.resize(first_term, Term::nil());
    terms_.push_back(term);
  }

  Term simple_term() {
    if (rest_.empty()) return Term::none();
    const char first = rest_.front();
    if (first == '"' || first == '\'') return quoted(first);
    if (!is_lower(first)) return integer();
    const std::string_view name(rest_.begin(), std::find_if_not(rest_.begin(), rest_.end(), is_in_name));
    rest_.remove_prefix(name.size());
    return is_plain_atom(name) ? atom_of(name) : Term::none();
  }

  Term quoted(char quote) {
    const size_t end = rest_.find(quote, 1);
    if (end == std::string_view::npos) return Term::none();
    const std::string_view contents = rest_.substr(1, end - 1);
    if (!std::ranges::all_of(contents, stands_for_itself)) return Term::none();
    rest_.remove_prefix(end + 1);
    return quote == '"' ? string_from_bytes(heap_, contents) : atom_of(contents);
  }

  Term integer() {
    int64_t value = 0;
    const auto [end, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), value);
    if (error != std::errc() || !Term::fits_small(value)) return Term::none();
    rest_.remove_prefix(static_cast<size_t>(end - rest_.data()));
    return Term::small(value);
  }

  void skip_blanks() {
    for (;;) {
      rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size()));
      if (!rest_.starts_with('%')) return;
      rest_.remove_prefix(std::min(rest_.find('\n'), rest_.size()));
    }
  }

  bool is_next(char byte) {
    skip_blanks();
    return rest_.starts_with(byte);
  }

  bool take(char byte) {
    if (!is_next(byte)) return false;
    rest_.remove_prefix(1);
    return true;
  }

  Heap& heap_;
  std::string_view rest_;
  std::vector<Bracket> brackets_;
  std::vector<Term> terms_;  // the finished elements of every open bracket
};

}  // namespace

bool is_plain_atom(std::string_view name) {
  return !name.empty() && is_lower(name.front()) && std::ranges::all_of(name, is_in_name) &&
         std::ranges::count(kReservedWords, name) == 0;
}

Term read_plain_term(Heap& heap, std::string_view text) {
  if (text.size() > kLongestText || !is_ascii(text)) return Term::none();
  return Reader(heap, text).read();
}

}  // namespace clause
