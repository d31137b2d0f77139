// vm/builtins/byte_search.h: finding any of some byte strings in a text, in time linear in the text's length. Of the
// matches that start first, the longest wins.
//
// Threads: any number may search at once.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string_view>
#include <variant>
#include <vector>

namespace clause {

struct ByteMatch {
  size_t start = 0;
  size_t size = 0;  // zero if there is no match
};

// The needle is not empty.
ByteMatch find_bytes(std::string_view text, std::string_view needle);

// Tries each needle that starts with the byte at hand. Most patterns are a few separators, prepared anew for each short
// text, and this takes next to no preparing.
class FewNeedles {
public:
  static bool suit(std::span<const std::string_view> needles, size_t text_size);
  explicit FewNeedles(std::span<const std::string_view> needles);

  ByteMatch find(std::string_view text) const;

private:
  static constexpr size_t kMaxCount = 32, kMaxSize = 8;

  std::array<uint32_t, 256> starting_with_{};  // a bit for each needle
  std::array<std::array<char, kMaxSize>, kMaxCount> bytes_;
  std::array<uint8_t, kMaxCount> sizes_;
};

// An Aho-Corasick automaton with every transition spelled out. Bytes that no needle holds share one column.
class ByteAutomaton {
public:
  // Past this many transitions the needles are refused.
  static constexpr size_t kMaxTableSize = size_t{1} << 30;

  explicit ByteAutomaton(std::span<const std::string_view> needles);

  bool too_large() const { return table_.empty(); }
  size_t table_size() const { return table_.size(); }
  ByteMatch find(std::string_view text) const;

private:
  // A state is the index of its row, which holds these and then the next state for each column. Row 0 is the root.
  enum Field : uint8_t {
    kDepth,         // the length of the text that the state stands for
    kLongestMatch,  // of the needles that end here, or zero
    kFirstColumn,
  };

  void insert(std::string_view needle);
  void complete_transitions();
  uint32_t next(uint32_t state, char byte) const { return table_[state + columns_[static_cast<uint8_t>(byte)]]; }

  std::array<uint16_t, 256> columns_;
  uint32_t row_size_ = kFirstColumn + 1;
  size_t longest_needle_ = 0;
  std::vector<uint32_t> table_;
};

// Several needles, none of them empty.
class NeedleSet {
public:
  // The size of the text, or SIZE_MAX for many texts, only says how much preparing is worth while.
  NeedleSet(std::span<const std::string_view> needles, size_t text_size);

  bool too_large() const { return automaton() != nullptr && automaton()->too_large(); }
  size_t table_size() const { return automaton() != nullptr ? automaton()->table_size() : 0; }
  size_t longest_needle() const { return longest_needle_; }
  ByteMatch find(std::string_view text) const {
    return automaton() != nullptr ? automaton()->find(text) : std::get<FewNeedles>(method_).find(text);
  }

private:
  using Method = std::variant<FewNeedles, ByteAutomaton>;
  const ByteAutomaton* automaton() const { return std::get_if<ByteAutomaton>(&method_); }

  Method method_;
  size_t longest_needle_ = 0;
};

}  // namespace clause
