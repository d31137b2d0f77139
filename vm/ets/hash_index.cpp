// vm/ets/hash_index.cpp: the index of sets and bags: extendible hashing over small open-addressed segments.
//
// A code's leading bits choose a segment through the directory, and the next ones its home slot there. Slots are kept
// sorted, each at or after its home, so the whole index is in order of code whatever its size. It grows and shrinks one
// segment at a time, so no call rehashes a large table.
// Threads: any number of readers, or one writer.
#include <algorithm>
#include <vector>

#include "vm/data/compare.h"
#include "vm/ets/index.h"

namespace clause::ets {
namespace {

constexpr uint64_t kEmpty = ~uint64_t{0};
constexpr int kFewestBits = 2;
constexpr int kFirstBits = 4;        // of a table with one shard
constexpr int kNeverShrunkBits = 5;  // many a table fills and empties again and again
constexpr int kSplitBits = 9;        // a full segment of this size splits rather than doubles
constexpr size_t kMergeCount = (size_t{1} << kSplitBits) / 8;
constexpr size_t kSpareSlots = 4;
// Keys that arrive in order of code, as when one table is copied to another, need a deep directory early. Keys with
// all but equal codes would need an endless one.
constexpr size_t kDirectoryEntriesPerKey = 64;

// The `count` bits of a code that follow the first `skip`.
class BitField {
public:
  BitField(int skip, int count) : mask_((size_t{1} << count) - 1), shift_((64 - skip - count) % 64) {}
  size_t of(uint64_t code) const { return code >> shift_ & mask_; }

private:
  size_t mask_;
  int shift_;
};

struct Slot {
  uint64_t code = kEmpty;
  Row* ring = nullptr;
};

// Holds the keys whose codes share `depth` leading bits. Probing does not wrap: the slots run on past the last home,
// and the very last is always empty.
struct Segment {
  Segment(int shared_bits, int home_bits, std::span<const Slot> sorted)
      : slots((size_t{1} << home_bits) + kSpareSlots),
        home_field(shared_bits, home_bits),
        depth(shared_bits),
        bits(home_bits),
        count(sorted.size()) {
    size_t next = 0;
    for (const Slot& slot : sorted) {
      next = std::max(next, home(slot.code));
      slots[next++] = slot;
      keep_last_empty();
    }
  }

  size_t home(uint64_t code) const { return home_field.of(code); }
  size_t homes() const { return size_t{1} << bits; }
  bool full() const { return count * 4 >= homes() * 3; }
  size_t words() const { return (sizeof(Segment) + slots.size() * sizeof(Slot)) / sizeof(Term); }

  // The first slot whose code is at least this one, which may be an empty slot.
  size_t lower_bound(uint64_t code) const {
    size_t position = home(code);
    while (slots[position].code < code) ++position;
    return position;
  }

  void keep_last_empty() {
    if (slots.back().code == kEmpty) return;
    slots.reserve(slots.size() + kSpareSlots);
    slots.resize(slots.size() + kSpareSlots);
  }

  void append_to(std::vector<Slot>& sorted) const {
    // Which slots are empty is hard to predict, so each is written, and the empty ones overwritten.
    size_t size = sorted.size();
    sorted.resize(size + count + 1);
    for (const Slot& slot : slots) {
      sorted[size] = slot;
      size += slot.code != kEmpty ? 1 : 0;
    }
    sorted.pop_back();
  }

  std::vector<Slot> slots;
  BitField home_field;
  int depth;
  int bits;
  size_t count;
};

// Leaves a segment at most half full.
int bits_for(size_t count) { return std::max(kFewestBits, static_cast<int>(std::bit_width(count)) + 1); }

class HashIndex final : public Index {
public:
  HashIndex(size_t key_index, int shared_bits) : key_index_(key_index), shared_bits_(shared_bits), directory_(1) {
    install(0, shared_bits, shared_bits == 0 ? kFirstBits : kFewestBits, {});
  }

  ~HashIndex() override {
    for (size_t entry = 0; entry < directory_.size();) {
      const std::unique_ptr<Segment> segment(directory_[entry]);
      entry += span_of(segment->depth);
      for (const Slot& slot : segment->slots) __builtin_prefetch(slot.ring);
      for (const Slot& slot : segment->slots) {
        if (slot.ring) Row::destroy_ring(slot.ring);
      }
    }
  }

  Row** find(Key key) override {
    Slot* slot = find_slot(segment_of(key.code), key);
    return slot ? &slot->ring : nullptr;
  }

  Row*& claim(Key key) override {
    Segment& segment = segment_of(key.code);
    size_t position = segment.lower_bound(key.code);
    if (segment.slots[position].code == key.code) {
      if (Slot* slot = find_slot(segment, key)) return slot->ring;
      position = upper_bound(segment, key);
    }
    if (segment.full()) {
      make_room(key.code);
      return claim(key);
    }
    Slot moving{key.code, nullptr};
    for (size_t next = position; moving.code != kEmpty; ++next) std::swap(moving, segment.slots[next]);
    if (segment.slots.back().code != kEmpty) {
      segment_words_ -= segment.words();
      segment.keep_last_empty();
      segment_words_ += segment.words();
    }
    ++segment.count;
    ++count_;
    return segment.slots[position].ring;
  }

  void prefetch(Key key) const override {
    const Segment& segment = segment_of(key.code);
    __builtin_prefetch(&segment.slots[segment.home(key.code)]);
  }

  Row* erase(Key key) override {
    Segment& segment = segment_of(key.code);
    Slot* slot = find_slot(segment, key);
    if (!slot) return nullptr;
    Row* ring = slot->ring;
    for (; slot[1].code != kEmpty && &segment.slots[segment.home(slot[1].code)] <= slot; ++slot) slot[0] = slot[1];
    *slot = {};
    --segment.count;
    --count_;
    const bool is_smallest = directory_bits_ == 0 && segment.bits <= kNeverShrunkBits;
    if (segment.count * 8 < segment.homes() && !is_smallest) shrink(key.code);
    return ring;
  }

  size_t collect(const Start& start, std::span<Row*> rings) const override {
    if (rings.empty()) return 0;
    size_t entry = 0;
    size_t position = 0;
    if (start.at != Start::At::edge) {
      entry = entry_of(start.key.code);
      const Segment& segment = *directory_[entry];
      position = start.at == Start::At::code ? segment.lower_bound(start.key.code) : upper_bound(segment, start.key);
    }
    const uint64_t last_code = start.last_code;
    size_t found = 0;
    for (; entry < directory_.size(); position = 0) {
      const Segment& segment = *directory_[entry];
      for (const Slot slot : std::span(segment.slots).subspan(position)) {
        if (slot.code > last_code && slot.ring) {
          __builtin_prefetch(slot.ring);  // the next range is usually asked for next
          return found;
        }
        rings[found] = slot.ring;
        found += slot.ring != nullptr ? 1 : 0;
        if (found == rings.size()) return found;
      }
      entry = (entry | (span_of(segment.depth) - 1)) + 1;
    }
    return found;
  }

  size_t words() const override { return sizeof(HashIndex) / sizeof(Term) + directory_.size() + segment_words_; }

private:
  size_t entry_of(uint64_t code) const { return entry_field_.of(code); }
  Segment& segment_of(uint64_t code) const { return *directory_[entry_of(code)]; }
  // How many adjacent entries of the directory lead to a segment of this depth.
  size_t span_of(int depth) const { return size_t{1} << (shared_bits_ + directory_bits_ - depth); }

  [[gnu::always_inline]] Slot* find_slot(Segment& segment, Key key) const {
    for (Slot* slot = &segment.slots[segment.lower_bound(key.code)]; slot->code == key.code; ++slot) {
      slot->ring->prefetch();
      if (same(slot->ring->key(key_index_), key.term)) return slot;
    }
    return nullptr;
  }

  // Keys with one code are in the order of map keys.
  size_t upper_bound(const Segment& segment, Key key) const {
    size_t position = segment.lower_bound(key.code);
    while (segment.slots[position].code == key.code &&
           compare_keys(segment.slots[position].ring->key(key_index_), key.term) <= 0) {
      ++position;
    }
    return position;
  }

  // Makes a segment and points at it the span of entries that includes `entry`.
  void install(size_t entry, int depth, int bits, std::span<const Slot> sorted) {
    auto* segment = new Segment(depth, bits, sorted);
    segment_words_ += segment->words();
    const size_t span = span_of(depth);
    std::fill_n(&directory_[entry & ~(span - 1)], span, segment);
  }

  // The segment's entries in the directory dangle until install() replaces them.
  void dismantle(Segment* segment, std::vector<Slot>& sorted) {
    segment->append_to(sorted);
    segment_words_ -= segment->words();
    delete segment;
  }

  void resize_directory(int bits) {
    std::vector<Segment*> resized(size_t{1} << bits);
    for (size_t entry = 0; entry < resized.size(); ++entry)
      resized[entry] = directory_[entry << directory_bits_ >> bits];
    directory_ = std::move(resized);
    directory_bits_ = bits;
    entry_field_ = {shared_bits_, bits};
  }

  [[gnu::noinline]] void make_room(uint64_t code) {
    const int depth = segment_of(code).depth;
    const int bits = segment_of(code).bits;
    if (bits >= kSplitBits && span_of(depth) == 1 && directory_.size() < count_ * kDirectoryEntriesPerKey) {
      resize_directory(directory_bits_ + 1);
    }
    const size_t entry = entry_of(code);
    std::vector<Slot> sorted;
    dismantle(directory_[entry], sorted);
    if (bits < kSplitBits || span_of(depth) == 1) {
      install(entry, depth, bits + 1, sorted);
      return;
    }
    const auto in_first_half = [&](Slot slot) { return BitField(depth, 1).of(slot.code) == 0; };
    const auto middle = std::partition_point(sorted.begin(), sorted.end(), in_first_half);
    const std::span<const Slot> first(sorted.begin(), middle);
    const std::span<const Slot> second(middle, sorted.end());
    const size_t half = span_of(depth + 1);
    install(entry & ~half, depth + 1, std::min(bits, bits_for(first.size())), first);
    install(entry | half, depth + 1, std::min(bits, bits_for(second.size())), second);
  }

  // Joins the segment with its other half for as long as both are nearly empty, so that a traversal of what is left of
  // a large table stays quick; then fits its size to its keys.
  [[gnu::noinline]] void shrink(uint64_t code) {
    while (merge_halves(code)) {
    }
    if (segment_of(code).depth == shared_bits_ && directory_bits_ > 0) resize_directory(0);
    Segment& segment = segment_of(code);
    const int depth = segment.depth;
    const int bits = bits_for(segment.count);
    if (bits + 1 >= segment.bits) return;
    std::vector<Slot> sorted;
    dismantle(&segment, sorted);
    install(entry_of(code), depth, bits, sorted);
  }

  bool merge_halves(uint64_t code) {
    const size_t entry = entry_of(code);
    const int depth = directory_[entry]->depth;
    if (depth == shared_bits_) return false;
    Segment* first = directory_[entry & ~span_of(depth)];
    Segment* second = directory_[entry | span_of(depth)];
    if (first->depth != second->depth || first->count + second->count > kMergeCount) return false;
    std::vector<Slot> sorted;
    dismantle(first, sorted);
    dismantle(second, sorted);
    install(entry, depth - 1, bits_for(sorted.size()), sorted);
    return true;
  }

  const size_t key_index_;
  const int shared_bits_;
  int directory_bits_ = 0;
  BitField entry_field_{0, 0};
  std::vector<Segment*> directory_;
  size_t count_ = 0;
  size_t segment_words_ = 0;
};

}  // namespace

std::unique_ptr<Index> make_hash_index(size_t key_index, int shared_bits) {
  return std::make_unique<HashIndex>(key_index, shared_bits);
}

}  // namespace clause::ets
