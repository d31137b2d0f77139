// vm/data/print.cpp: terms as text.
#include "vm/data/print.h"

#include <cstdio>
#include <utility>
#include <vector>

#include "vm/data/bitstrings.h"
#include "vm/data/external_identities.h"
#include "vm/data/integers.h"
#include "vm/data/lists.h"
#include "vm/data/maps.h"
#include "vm/data/record_layout.h"
#include "vm/memory/long_walk.h"
#include "vm/memory/refusable.h"
#include "vm/term/callable.h"
#include "vm/term/utf8.h"

namespace clause {
namespace {

// These follow Latin-1, whose letters have a multiplication and a division sign among them.
bool is_lower(uint32_t code) { return (code >= 'a' && code <= 'z') || (code >= 0xdf && code <= 0xff && code != 0xf7); }
bool is_upper(uint32_t code) { return (code >= 'A' && code <= 'Z') || (code >= 0xc0 && code <= 0xde && code != 0xd7); }
bool is_control(uint32_t code) { return code < ' ' || (code >= 0x7f && code < 0xa0); }

bool is_printable_string(Term list) {
  for (; list.is_cons() && is_byte(list.head()); list = list.tail()) {
    const auto code = static_cast<uint32_t>(list.head().as_small());
    if (is_control(code) && code != '\n' && code != '\t' && code != '\r') return false;
  }
  return list.is_nil();
}

std::u32string characters_of(std::string_view text) {
  std::u32string characters;
  while (!text.empty()) {
    const DecodedUtf8 next = decode_utf8(text);
    characters.push_back(next.code_point);
    text.remove_prefix(next.size);
  }
  return characters;
}

// identity_on_node() is the reverse.
size_t node_number(Term node) { return node.same_word(local_node()) ? 0 : node.atom_index(); }

class Printer {
public:
  std::string run(Term term) {
    pending_.push_back({"", term});
    LongWalk walk({&term, 1}, LongWalk::Purpose::read);
    while (!pending_.empty()) {
      walk.count(kWordsPerPiece);
      reserve_or_refuse(text_, text_.size() / 4);  // early, since a piece may be of any length
      const Piece piece = pending_.back();
      pending_.pop_back();
      text_ += piece.before;
      if (piece.is_list_rest) {
        print_list_rest(piece.term);
      } else if (!piece.term.is_none()) {
        print(piece.term);
      }
    }
    return std::move(text_);
  }

private:
  static constexpr size_t kWordsPerPiece = 8;  // that could be read in the time

  struct Piece {
    const char* before;
    Term term = Term::none();
    bool is_list_rest = false;
  };

  void print(Term term) {
    if (term.is_integer()) return append_integer_text(text_, term);
    if (term.is_atom()) return print_atom(term);
    if (term.is_float()) return print_float(term.as_float());
    if (term.is_list()) return print_list(term);
    if (term.is_tuple()) return print_tuple(Tuple(term));
    if (term.is_map()) return print_map(Map(term));
    if (term.is_record()) return print_record(term.as<Record>());
    if (term.is_bitstring()) return print_bits(BitView::of(term));
    if (term.is_fun()) return print_fun(*term.as<Fun>().target);
    print_identity(identity_of(term));
  }

  void print_float(double value) {
    char digits[32];
    std::snprintf(digits, sizeof digits, "%e", value);
    text_ += digits;
  }

  void print_atom(Term atom) {
    const std::u32string characters = characters_of(atom_text(atom));
    bool is_bare = !characters.empty() && is_lower(characters[0]);
    for (const char32_t code : characters) {
      is_bare = is_bare && (is_lower(code) || is_upper(code) || (code >= '0' && code <= '9') || code == '_');
    }
    if (is_bare) {
      text_ += atom_text(atom);
      return;
    }
    text_ += '\'';
    for (const char32_t code : characters) print_atom_character(code);
    text_ += '\'';
  }

  void print_atom_character(uint32_t code) {
    constexpr std::string_view kEscaped = "'\\\n\f\t\r\b\v";
    constexpr std::string_view kEscapes = "'\\nftrbv";
    const size_t escape = code < 0x80 ? kEscaped.find(static_cast<char>(code)) : std::string_view::npos;
    if (escape != std::string_view::npos) {
      text_ += {'\\', kEscapes[escape]};
    } else if (is_control(code)) {
      char octal[16];
      std::snprintf(octal, sizeof octal, "\\%03o", code);
      text_ += octal;
    } else {
      append_utf8(text_, code);
    }
  }

  void print_quoted(uint32_t code) {
    if (code == '\n' || code == '"') text_ += '\\';
    append_utf8(text_, code == '\n' ? 'n' : code);
  }

  void print_list(Term list) {
    if (list.is_nil()) {
      text_ += "[]";
    } else if (is_printable_string(list)) {
      text_ += '"';
      for (const Term code : ListElements(list)) print_quoted(static_cast<uint32_t>(code.as_small()));
      text_ += '"';
    } else {
      pending_.insert(pending_.end(), {{"", list.tail(), true}, {"[", list.head()}});
    }
  }

  void print_list_rest(Term rest) {
    if (rest.is_nil()) {
      text_ += ']';
    } else if (rest.is_cons()) {
      pending_.insert(pending_.end(), {{"", rest.tail(), true}, {",", rest.head()}});
    } else {
      pending_.insert(pending_.end(), {{"]"}, {"|", rest}});
    }
  }

  void open_braces() {
    text_ += '{';
    pending_.push_back({"}"});
  }

  void print_tuple(Tuple tuple) {
    open_braces();
    for (size_t index = tuple.arity(); index-- > 0;) pending_.push_back({index == 0 ? "" : ",", tuple[index]});
  }

  void print_map(Map map) {
    text_ += '#';
    open_braces();
    size_t at = pending_.size() + 2 * map.size();
    pending_.resize(at);
    const char* separator = "";
    for (const auto [key, value] : map) {
      pending_[--at] = {std::exchange(separator, ","), key};
      pending_[--at] = {"=>", value};
    }
  }

  void print_record(Record& record) {
    text_ += '#';
    print_atom(record.module());
    text_ += ':';
    print_atom(record.name());
    open_braces();
    for (size_t index = record.size(); index-- > 0;) {
      pending_.insert(pending_.end(), {{"=", record.values()[index]}, {index == 0 ? "" : ",", record.fields()[index]}});
    }
  }

  void print_bits(BitView bits) {
    std::vector<uint8_t> bytes(bytes_for(bits.size) + sizeof(uint64_t));
    copy_bits(bytes.data(), 0, bits);
    bytes.resize(bytes_for(bits.size));
    const size_t odd_bits = bits.size % 8;
    bool is_text = odd_bits == 0 && !bytes.empty();
    for (const uint8_t byte : bytes) is_text = is_text && byte >= ' ' && byte <= '~';
    if (odd_bits != 0) bytes.back() >>= 8 - odd_bits;

    text_ += is_text ? "<<\"" : "<<";
    const char* separator = "";
    for (const uint8_t byte : bytes) {
      if (is_text) {
        print_quoted(byte);
      } else {
        print_number(std::exchange(separator, ","), byte);
      }
    }
    if (odd_bits != 0) print_number(":", odd_bits);
    text_ += is_text ? "\">>" : ">>";
  }

  void print_number(const char* before, uint64_t number) { text_.append(before).append(std::to_string(number)); }

  void print_fun(const Callable& target) {
    if (target.type == Callable::Type::exported) {
      text_ += "fun ";
      print_atom(target.module_name);
      text_ += ':';
      print_atom(target.name);
      print_number("/", target.arity);
      return;
    }
    const auto& lambda = static_cast<const Lambda&>(target);
    text_.append("#Fun<").append(atom_text(lambda.module_name));
    print_number(".", lambda.index);
    print_number(".", lambda.old_unique);
    text_ += '>';
  }

  void print_identity(const Identity& identity) {
    const size_t node = node_number(identity.node);
    switch (identity.type) {
      case Identity::Type::pid:
        print_number("<", node);
        print_number(".", identity.words[0]);
        print_number(".", identity.words[1]);
        break;
      case Identity::Type::port:
        print_number("#Port<", node);
        print_number(".", uint64_t{identity.words[1]} << 32 | identity.words[0]);
        break;
      case Identity::Type::reference:
        print_number("#Ref<", node);
        for (size_t index = identity.size; index-- > 0;) print_number(".", identity.words[index]);
        break;
    }
    text_ += '>';
  }

  std::string text_;
  RefusableVector<Piece> pending_;  // the next is last
};

}  // namespace

std::string format_term(Term term) { return Printer().run(term); }

}  // namespace clause
