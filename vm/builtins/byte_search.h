// vm/builtins/byte_search.h: finding any of some byte strings in a text, in time linear in the text's length. Of the
// matches that start first, the longest wins.
//
// Threads: any number may search at once.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

namespace clause {

struct ByteMatch {
  size_t start = 0;
  size_t size = 0;  // zero if there is no match
};

// The needle is not empty.
ByteMatch find_bytes(std::string_view text, std::string_view needle);

// An Aho-Corasick automaton with every transition spelled out. Bytes that no needle holds share one column, so a few
// short needles take little time to prepare.
class ByteAutomaton {
public:
  // Past this many transitions the needles are refused.
  static constexpr size_t kMaxTableSize = size_t{1} << 30;

  // No needle is empty.
  explicit ByteAutomaton(std::span<const std::string_view> needles);

  bool too_large() const { return table_.empty(); }
  size_t table_size() const { return table_.size(); }
  size_t longest_needle() const { return longest_needle_; }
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

}  // namespace clause
