// tools/clause/pack/term_text.h: the outline of a file of Erlang terms, such as an .app file or a rebar.config.
//
// It keeps names, strings and nesting, which is all that the packer asks about, and checks no more syntax than that.
#pragma once

#include <string>
#include <vector>

#include "tools/clause/pack/storage.h"

namespace clause::pack {

// Whatever is asked for and is not there is an empty term.
struct TextTerm {
  std::string text;             // of an atom, a number or a string
  std::vector<TextTerm> items;  // of a tuple, a list or a map

  const TextTerm& operator[](size_t position) const;
  // The first item that is a tuple and starts with the key.
  const TextTerm& entry(std::string_view key) const;
  const TextTerm& value_of(std::string_view key) const { return entry(key)[1]; }
  // Every text inside, at any depth.
  std::vector<std::string> words() const;
};

// The file's terms are the result's items. Throws std::runtime_error if a quote or a bracket is not matched.
TextTerm parse_terms(std::string_view text);

// The same, naming the file in any message.
TextTerm read_terms(const fs::path& file, Storage& storage);

std::string_view without_byte_order_mark(std::string_view text);

}  // namespace clause::pack
