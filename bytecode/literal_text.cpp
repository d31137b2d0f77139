// bytecode/literal_text.cpp: prints the tokens of a literal.
#include "bytecode/literal_text.h"

#include <algorithm>
#include <bit>
#include <charconv>

#include "bytecode/external_term.h"

namespace clause::bytecode {

namespace {

using Kind = TermToken::Kind;

constexpr size_t kLongestText = 200;

bool is_printable(uint8_t byte) { return byte == '\n' || (byte >= ' ' && byte <= '~'); }

std::string numbers(Bytes bytes) {
  std::string result;
  for (const uint8_t byte : bytes) result.append(result.empty() ? "" : ",").append(std::to_string(byte));
  return result;
}

std::string bitstring_text(const TermToken& token) {
  const Bytes whole = token.bytes.first(token.number / 8);
  const bool is_text = !whole.empty() && std::all_of(whole.begin(), whole.end(), is_printable);
  std::string result = is_text ? quoted_text(as_text(whole), '"') : numbers(whole);
  if (const int64_t odd_bits = token.number % 8; odd_bits != 0) {
    if (!whole.empty()) result += ',';
    result += std::to_string(token.bytes.back() >> (8 - odd_bits)) + ":" + std::to_string(odd_bits);
  }
  return "<<" + result + ">>";
}

std::string big_integer_text(const TermToken& token) {
  constexpr std::string_view kDigits = "0123456789ABCDEF";
  std::string result = token.number != 0 ? "-16#" : "16#";
  for (auto digit = token.bytes.rbegin(); digit != token.bytes.rend(); ++digit) {
    result += {kDigits[*digit >> 4], kDigits[*digit & 15]};
  }
  return result;
}

std::string float_text(Bytes bytes) {
  char buffer[32];
  const auto value = std::bit_cast<double>(ByteReader(bytes, "a float is damaged").big_endian(8));
  std::string result(buffer, std::to_chars(buffer, buffer + sizeof buffer, value).ptr);
  if (result.find('.') == std::string::npos) result.insert(std::min(result.find('e'), result.size()), ".0");
  return result;
}

// All of a leaf, or the opening of a container.
std::string opening(const TermToken& token) {
  switch (token.kind) {
    case Kind::atom: return atom_text(as_text(token.bytes));
    case Kind::integer: return std::to_string(token.number);
    case Kind::big_integer: return big_integer_text(token);
    case Kind::floating: return float_text(token.bytes);
    case Kind::nil: return "[]";
    case Kind::string:
      if (std::all_of(token.bytes.begin(), token.bytes.end(), is_printable))
        return quoted_text(as_text(token.bytes), '"');
      return '[' + numbers(token.bytes) + ']';
    case Kind::bitstring: return bitstring_text(token);
    case Kind::list: return "[";
    case Kind::tuple: return token.children == 0 ? "{}" : "{";
    case Kind::map: return token.children == 0 ? "#{}" : "#{";
    case Kind::fun: return "fun ";
  }
  return {};
}

struct Container {
  Kind kind;
  uint64_t size, started;

  bool expects_tail() const { return kind == Kind::list && started + 1 == size; }

  const char* separator() const {
    if (started == 0) return "";
    if (kind == Kind::fun) return started == 1 ? ":" : "/";
    if (kind == Kind::map && started % 2 == 1) return " => ";
    return expects_tail() ? "|" : ",";
  }

  const char* closing() const {
    if (kind == Kind::fun) return "";
    return kind == Kind::list ? "]" : "}";
  }
};

}  // namespace

std::string quoted_text(std::string_view text, char quote) {
  std::string result(1, quote);
  for (const char character : text) {
    if (character == quote || character == '\\' || character == '\n') result += '\\';
    result += character == '\n' ? 'n' : character;
  }
  return result + quote;
}

std::string atom_text(std::string_view name) {
  const auto is_plain = [](unsigned char byte) { return std::isalnum(byte) != 0 || byte == '_' || byte == '@'; };
  const bool is_bare =
      !name.empty() && name[0] >= 'a' && name[0] <= 'z' && std::all_of(name.begin(), name.end(), is_plain);
  return is_bare ? std::string(name) : quoted_text(name, '\'');
}

std::string literal_text(Bytes encoded) {
  std::string text;
  std::vector<Container> open;
  TermScanner scanner(encoded);
  while (const auto token = scanner.next()) {
    if (open.empty()) {
      text += opening(*token);
    } else {
      if (!open.back().expects_tail() || token->kind != Kind::nil) text += open.back().separator() + opening(*token);
      ++open.back().started;
    }
    if (token->children != 0) open.push_back({token->kind, token->children, 0});
    for (; !open.empty() && open.back().started == open.back().size; open.pop_back()) text += open.back().closing();
    if (text.size() > kLongestText) return text.erase(kLongestText).append("...");
  }
  return text;
}

}  // namespace clause::bytecode
