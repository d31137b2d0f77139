// vm/ets/ordered_node.h: a node of an ordered index, which is searched by eight-byte codes of its keys.
//
// Keys such as {session, 1234} or <<"user:1234">> begin alike, and differ only further on. So a node keeps the bytes
// (sort_key.h) that all its keys begin with, and each code is the eight bytes after those. Terms are compared only
// where codes tie.
// Threads: any number of readers, or one writer.
#pragma once

#include <algorithm>
#include <utility>

#include "vm/ets/sort_key.h"

namespace clause::ets {

inline constexpr size_t kFanOut = 32;

// The entries before kFirstKeyed have no key, and precede every key.
template <class Entry, size_t kFirstKeyed>
class Node {
public:
  Node() { std::fill_n(codes_, kFanOut, kUnused); }

  struct Range {
    size_t begin, end;
  };

  // The entries that their codes do not place before `low` or after `high`.
  [[gnu::always_inline]] Range candidates(const SortKey& low, const SortKey& high) const {
    const int low_order = compare_with_prefix(low);
    const int high_order = &low == &high ? low_order : compare_with_prefix(high);
    if (low_order > 0) return {size, size};
    const size_t begin = low_order < 0 ? kFirstKeyed : std::max(kFirstKeyed, count_below(low.code(skipped_)));
    if (high_order != 0) return {begin, high_order < 0 ? begin : size};
    const uint64_t last = high.code(skipped_);
    size_t end = begin;
    if (size > 0 && codes_[size - 1] <= last) end = size;
    while (end < size && codes_[end] <= last) ++end;
    return {begin, end};
  }

  // Whether the key's candidates are equal to it.
  bool settles(const SortKey& key) const { return key.is_settled_by_code(skipped_); }

  void insert(size_t position, const SortKey& key, Entry entry) {
    if (skipped_ > 0) shorten_prefix(common_length(prefix_, key.bytes(), skipped_));
    std::move_backward(codes_ + position, codes_ + size, codes_ + size + 1);
    std::move_backward(entries + position, entries + size, entries + size + 1);
    codes_[position] = key.code(skipped_);
    entries[position] = std::move(entry);
    set_size(size + 1);
  }

  void remove(size_t position) {
    std::move(codes_ + position + 1, codes_ + size, codes_ + position);
    std::move(entries + position + 1, entries + size, entries + position);
    entries[size - 1] = Entry();
    codes_[size - 1] = kUnused;
    set_size(size - 1);
  }

  // Appends the entries from `first` on to the other node.
  void move_tail(size_t first, Node& other) {
    if (other.size == 0) other.set_prefix(prefix_, skipped_);
    const size_t common = common_length(prefix_, other.prefix_, std::min(skipped_, other.skipped_));
    shorten_prefix(common);
    other.shorten_prefix(common);
    std::move(codes_ + first, codes_ + size, other.codes_ + other.size);
    std::move(entries + first, entries + size, other.entries + other.size);
    std::fill(codes_ + first, codes_ + size, kUnused);
    other.set_size(other.size + size - first);
    set_size(first);
  }

  // If codes tie, takes them from further on. That reads every key, so it is done only when a node splits or gains a
  // child.
  template <class KeyOf>
  void sharpen(KeyOf key_of) {
    if (size < kFirstKeyed + 2 || std::adjacent_find(codes_ + kFirstKeyed, codes_ + size) == codes_ + size) return;
    const SortKey first(key_of(entries[kFirstKeyed]));
    const SortKey last(key_of(entries[size - 1]));
    const size_t longest = std::min({first.length(), last.length(), SortKey::kMostSkipped});
    const size_t common = common_length(first.bytes(), last.bytes(), longest);
    if (common <= skipped_) return;
    set_prefix(first.bytes(), common);
    for (size_t position = kFirstKeyed; position < size; ++position) {
      codes_[position] = SortKey(key_of(entries[position])).code(skipped_);
    }
  }

  size_t size = 0;

private:
  static constexpr uint64_t kUnused = UINT64_MAX;

  static size_t common_length(const uint8_t* left, const uint8_t* right, size_t limit) {
    return static_cast<size_t>(std::mismatch(left, left + limit, right).first - left);
  }

  [[gnu::always_inline]] int compare_with_prefix(const SortKey& key) const {
    for (size_t done = 0; done < skipped_; done += 8) {
      const size_t excess = 64 - 8 * std::min<size_t>(skipped_ - done, 8);
      const uint64_t own = load_big_endian(prefix_ + done) >> excess;
      const uint64_t other = key.code(done) >> excess;
      if (own != other) return other < own ? -1 : 1;
    }
    return 0;
  }

  // Counting beats a binary search at this size: there is no branch to mispredict, and the loads overlap.
  [[gnu::always_inline]] size_t count_below(uint64_t code) const {
    constexpr size_t kGroup = 4;
    size_t groups = 0;
#pragma GCC unroll 8
    for (size_t last = kGroup - 1; last < kFanOut - 1; last += kGroup) groups += codes_[last] < code ? 1 : 0;
    size_t count = groups * kGroup;
#pragma GCC unroll 4
    for (size_t index = 0; index < kGroup; ++index) count += codes_[groups * kGroup + index] < code ? 1 : 0;
    return count;
  }

  void set_size(size_t count) {
    size = count;
    std::fill_n(codes_, kFirstKeyed, 0);
  }

  void set_prefix(const uint8_t* bytes, size_t length) {
    std::copy_n(bytes, length, prefix_);
    skipped_ = length;
  }

  // The bytes that leave the prefix go in front of every code.
  void shorten_prefix(size_t length) {
    if (length == skipped_) return;
    const size_t bits = 8 * std::min<size_t>(skipped_ - length, 8);
    const uint64_t front = load_big_endian(prefix_ + length) >> (64 - bits) << (64 - bits);
    for (size_t position = kFirstKeyed; position < size; ++position) {
      codes_[position] = front | codes_[position] >> (bits - 1) >> 1;
    }
    skipped_ = length;
  }

  size_t skipped_ = 0;
  uint8_t prefix_[SortKey::kBytes]{};
  uint64_t codes_[kFanOut];

public:
  Entry entries[kFanOut];
};

}  // namespace clause::ets
