// vm/builtins/byte_search.cpp: searching for one byte string, and for several.
#include "vm/builtins/byte_search.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "vm/support/c_library.h"
#include "vm/support/short_copies.h"

namespace clause {
namespace {

// Checking each candidate costs the needle's length, so longer ones go to memmem, which is linear but slower to start.
constexpr size_t kLongestFilteredNeedle = 32;

using Lanes = char __attribute__((vector_size(16)));

Lanes load_lanes(const char* bytes) {
  Lanes lanes;
  std::memcpy(&lanes, bytes, sizeof lanes);
  return lanes;
}

// Tests sixteen positions at a time for the needle's first and last bytes.
const char* find_filtered(std::string_view text, std::string_view needle) {
  const char* position = text.data();
  const char* stop = position + text.size() - needle.size() + 1;
  const auto matches_at = [needle](const char* start) {
    return needle.size() == 2 || std::memcmp(start + 1, needle.data() + 1, needle.size() - 2) == 0;
  };
  for (; static_cast<size_t>(stop - position) >= sizeof(Lanes); position += sizeof(Lanes)) {
    const auto halves = std::bit_cast<std::array<uint64_t, 2>>(
        (load_lanes(position) == needle.front()) & (load_lanes(position + needle.size() - 1) == needle.back()));
    if ((halves[0] | halves[1]) == 0) continue;
    for (size_t half = 0; half < halves.size(); ++half) {
      for (uint64_t hits = halves[half] & 0x0101010101010101; hits != 0; hits &= hits - 1) {
        const char* candidate = position + half * 8 + std::countr_zero(hits) / 8;
        if (matches_at(candidate)) return candidate;
      }
    }
  }
  for (; position < stop; ++position) {
    if (*position == needle.front() && position[needle.size() - 1] == needle.back() && matches_at(position)) {
      return position;
    }
  }
  return nullptr;
}

// memchr skips far faster than the filter where the needle's last byte is rare, and is called seldom where it is not.
const char* find_short_needle(std::string_view text, std::string_view needle) {
  constexpr size_t kFilteredPositions = 512;
  const size_t before_last = needle.size() - 1;
  for (;;) {
    const char* found = find_filtered(text.substr(0, kFilteredPositions + before_last), needle);
    if (found != nullptr) return found;
    const size_t last = text.find(needle.back(), kFilteredPositions + before_last);
    if (last == std::string_view::npos) return nullptr;
    text.remove_prefix(last - before_last);
  }
}

}  // namespace

ByteMatch find_bytes(std::string_view text, std::string_view needle) {
  if (needle.size() > text.size()) return {};
  const void* found = nullptr;
  if (needle.size() == 1) {
    found = std::memchr(text.data(), needle.front(), text.size());
  } else if (needle.size() <= kLongestFilteredNeedle) {
    found = find_short_needle(text, needle);
  } else {
    found = find_needle(text, needle);
  }
  if (found == nullptr) return {};
  return {static_cast<size_t>(static_cast<const char*>(found) - text.data()), needle.size()};
}

bool FewNeedles::suit(std::span<const std::string_view> needles, size_t text_size) {
  constexpr size_t kShortText = 1024;
  return needles.size() <= (text_size <= kShortText ? kMaxCount : kMaxCount / 2) &&
         std::all_of(needles.begin(), needles.end(), [](std::string_view needle) { return needle.size() <= kMaxSize; });
}

FewNeedles::FewNeedles(std::span<const std::string_view> needles) {
  for (size_t index = 0; index < needles.size(); ++index) {
    const std::string_view needle = needles[index];
    starting_with_[static_cast<uint8_t>(needle.front())] |= uint32_t{1} << index;
    copy_short(reinterpret_cast<uint8_t*>(bytes_[index].data()), reinterpret_cast<const uint8_t*>(needle.data()),
               needle.size());
    sizes_[index] = static_cast<uint8_t>(needle.size());
  }
}

ByteMatch FewNeedles::find(std::string_view text) const {
  for (size_t start = 0; start < text.size(); ++start) {
    size_t longest = 0;
    for (unsigned left = starting_with_[static_cast<uint8_t>(text[start])]; left != 0; left &= left - 1) {
      const auto index = static_cast<size_t>(std::countr_zero(left));
      const size_t size = sizes_[index];
      if (size <= longest || size > text.size() - start) continue;
      size_t same = 1;
      while (same < size && text[start + same] == bytes_[index][same]) ++same;
      if (same == size) longest = size;
    }
    if (longest != 0) return {start, longest};
  }
  return {};
}

NeedleSet::NeedleSet(std::span<const std::string_view> needles, size_t text_size)
    : method_(FewNeedles::suit(needles, text_size) ? Method(std::in_place_type<FewNeedles>, needles)
                                                   : Method(std::in_place_type<ByteAutomaton>, needles)) {
  for (const std::string_view needle : needles) longest_needle_ = std::max(longest_needle_, needle.size());
}

ByteAutomaton::ByteAutomaton(std::span<const std::string_view> needles) {
  columns_.fill(kFirstColumn);
  size_t most_states = 1;
  for (const std::string_view needle : needles) {
    most_states += needle.size();
    longest_needle_ = std::max(longest_needle_, needle.size());
    for (const char byte : needle) {
      uint16_t& column = columns_[static_cast<uint8_t>(byte)];
      if (column == kFirstColumn) column = static_cast<uint16_t>(row_size_++);
    }
  }
  if (most_states > kMaxTableSize / row_size_) return;
  table_.reserve(most_states * row_size_);
  table_.resize(row_size_);
  for (const std::string_view needle : needles) insert(needle);
  if (longest_needle_ > 1) complete_transitions();
}

void ByteAutomaton::insert(std::string_view needle) {
  uint32_t state = 0;
  for (const char byte : needle) {
    if (next(state, byte) == 0) {
      const auto child = static_cast<uint32_t>(table_.size());
      table_.resize(child + row_size_);
      table_[child + kDepth] = table_[state + kDepth] + 1;
      table_[state + columns_[static_cast<uint8_t>(byte)]] = child;
    }
    state = next(state, byte);
  }
  table_[state + kLongestMatch] = table_[state + kDepth];
}

// Breadth first, each state takes what it lacks from its fallback: the state for its text's longest proper suffix.
void ByteAutomaton::complete_transitions() {
  struct Visit {
    uint32_t state, fallback;
  };
  std::vector<Visit> queue;
  queue.reserve(table_.size() / row_size_);
  for (uint32_t column = kFirstColumn; column < row_size_; ++column) {
    if (table_[column] != 0) queue.push_back({table_[column], 0});
  }
  for (size_t index = 0; index < queue.size(); ++index) {
    const auto [state, fallback] = queue[index];
    if (table_[state + kLongestMatch] == 0) table_[state + kLongestMatch] = table_[fallback + kLongestMatch];
    for (uint32_t column = kFirstColumn; column < row_size_; ++column) {
      if (table_[state + column] == 0) {
        table_[state + column] = table_[fallback + column];
      } else {
        queue.push_back({table_[state + column], table_[fallback + column]});
      }
    }
  }
}

ByteMatch ByteAutomaton::find(std::string_view text) const {
  ByteMatch best;
  uint32_t state = 0;
  for (size_t end = 0; end < text.size();) {
    if (state == 0) {
      // No step of this loop waits for the one before, so it is several times as fast as following transitions.
      while (end + 1 < text.size() && next(0, text[end]) == 0) ++end;
    }
    state = next(state, text[end++]);
    if (best.size != 0 && end - table_[state + kDepth] > best.start) break;
    const size_t size = table_[state + kLongestMatch];
    if (size != 0 && (best.size == 0 || end - size <= best.start)) best = {end - size, size};
    if (best.size == longest_needle_) break;
  }
  return best;
}

}  // namespace clause
