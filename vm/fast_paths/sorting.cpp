// vm/fast_paths/sorting.cpp: lists:sort/1, usort/1, keysort/2 and ukeysort/2. All are stable.
//
// A short list is merged by comparing its terms. A longer one is sorted by radix, on codes that stand for the first
// bytes in which its keys differ; keys whose codes tie are then sorted in the same way among themselves.
// Threads: the one that is running the process.
#include <algorithm>
#include <array>
#include <bit>

#include "vm/context/fast_path.h"
#include "vm/context/yielding.h"
#include "vm/data/compare.h"
#include "vm/data/list_walk.h"
#include "vm/data/scratch.h"
#include "vm/ets/sort_key.h"

namespace clause {
namespace {

struct Item {
  uint64_t code;
  Term element;
};
using Items = std::span<Item>;

// Sorting does not yield, so these keep it to a millisecond or two. The items take half of the scratch space.
constexpr size_t kMostElements = kScratchBytes / sizeof(Item) / 2;
constexpr size_t kMostKeysRead = 4 * kMostElements;

constexpr size_t kMostInserted = 20;
constexpr size_t kMostMerged = 24;

[[gnu::always_inline]] inline void insert_by_code(Items items) {
  for (size_t index = 1; index < items.size(); ++index) {
    const Item item = items[index];
    size_t gap = index;
    for (; gap > 0 && items[gap - 1].code > item.code; --gap) items[gap] = items[gap - 1];
    items[gap] = item;
  }
}

// Deals the items into about as many buckets, until those that are out of order lie close to their places.
void deal_by_code(Items items, Item* spare) {
  constexpr int kMostBits = 11;
  const auto [lowest, highest] = std::ranges::minmax(items, {}, &Item::code);
  if (lowest.code == highest.code) return;
  const uint64_t base = lowest.code;
  const int bits = std::min(static_cast<int>(std::bit_width(items.size())), kMostBits);
  const int shift = std::max(static_cast<int>(std::bit_width(highest.code - base)) - bits, 0);
  const auto bucket_of = [=](const Item& item) { return (item.code - base) >> shift; };

  static_assert(kMostElements <= UINT16_MAX);
  std::array<uint16_t, size_t{1} << kMostBits> room;
  const std::span<uint16_t> ends(room.data(), bucket_of(highest) + 1);  // at first the counts, and then the starts
  std::ranges::fill(ends, 0);
  for (const Item& item : items) ++ends[bucket_of(item)];
  uint16_t largest = 0;
  for (uint16_t start = 0; uint16_t& place : ends) {
    largest = std::max(largest, place);
    start += std::exchange(place, start);
  }
  for (const Item& item : items) spare[ends[bucket_of(item)]++] = item;
  std::copy_n(spare, items.size(), items.begin());
  if (shift == 0 || largest <= kMostInserted) return;
  for (size_t start = 0; const size_t end : ends) {
    if (end - start > kMostInserted) deal_by_code(items.subspan(start, end - start), spare);
    start = end;
  }
}

[[gnu::always_inline]] inline void sort_by_code(Items items, Item* spare) {
  if (items.size() > kMostInserted) deal_by_code(items, spare);
  insert_by_code(items);
}

// The position counts from one; at zero, each element is its own key.
[[gnu::always_inline]] inline Term key_at(Term element, size_t position) {
  return position == 0 ? element : element.words()[position];
}

// For keys of any type.
class Sorter {
public:
  Sorter(size_t position, Item* spare) : position_(position), spare_(spare) {}

  size_t keys_read() const { return keys_read_; }
  bool has_given_up() const { return keys_read_ > kMostKeysRead; }

  void sort(Items items) {
    if (items.size() <= kMostMerged || !assign_codes(items)) return merge_sort(items);
    sort_by_code(items, spare_);
    for (auto first = items.begin(); first != items.end() && !has_given_up();) {
      const auto end = std::find_if(first + 1, items.end(), [&](const Item& item) { return item.code != first->code; });
      if (end - first > 1) sort({first, end});
      first = end;
    }
  }

private:
  using SortKey = ets::SortKey;

  Term key_of(const Item& item) const { return key_at(item.element, position_); }

  [[gnu::always_inline]] bool precedes(const Item& left, const Item& right) {
    ++keys_read_;
    return compare(key_of(left), key_of(right)) < 0;
  }

  // Where the bytes of two keys first differ, or SortKey::kBytes.
  static size_t first_difference(const SortKey& left, const SortKey& right) {
    for (size_t skipped = 0; skipped < SortKey::kBytes; skipped += sizeof(uint64_t)) {
      const uint64_t difference = left.code(skipped) ^ right.code(skipped);
      if (difference != 0) return skipped + static_cast<size_t>(std::countl_zero(difference)) / 8;
    }
    return SortKey::kBytes;
  }

  // Gives each item the eight bytes of its key that follow those common to all; or false if all are common.
  [[gnu::noinline]] bool assign_codes(Items items) {
    keys_read_ += items.size();
    const SortKey first(key_of(items.front()));
    size_t common = SortKey::kBytes;
    // Until that is known, a code begins where its key departs from the first. The spare items remember where.
    for (size_t index = 0; index < items.size(); ++index) {
      const SortKey key(key_of(items[index]));
      const size_t departure = first_difference(key, first);
      items[index].code = key.code(departure);
      spare_[index].code = departure;
      common = std::min(common, departure);
    }
    if (common == SortKey::kBytes) return false;
    const uint64_t shared = first.code(common);
    // Bytes past SortKey::kBytes are left over from writing, and say nothing about the order.
    const uint64_t valid = UINT64_MAX << 8 * (std::max(common, SortKey::kMostSkipped) - SortKey::kMostSkipped);
    for (size_t index = 0; index < items.size(); ++index) {
      const size_t bits = 8 * (spare_[index].code - common);
      uint64_t& code = items[index].code;
      code = valid & (bits >= 64 ? shared : (shared & ~(UINT64_MAX >> bits)) | code >> bits);
    }
    return true;
  }

  // Takes one comparison for each item of a list that is in order.
  void merge_sort(Items items) {
    constexpr size_t kMostNotMerged = 4;
    if (items.size() <= kMostNotMerged) return insertion_sort(items);
    const size_t half = items.size() / 2;
    merge_sort(items.first(half));
    merge_sort(items.subspan(half));
    if (has_given_up() || !precedes(items[half], items[half - 1])) return;
    for (size_t index = 0; index < half; ++index) spare_[index].element = items[index].element;
    for (size_t left = 0, right = half, next = 0; left < half; ++next) {
      const bool takes_right = right < items.size() && precedes(items[right], spare_[left]);
      items[next].element = takes_right ? items[right++].element : spare_[left++].element;
    }
  }

  [[gnu::always_inline]] void insertion_sort(Items items) {
    for (size_t index = 1; index < items.size() && !has_given_up(); ++index) {
      for (size_t place = index; place > 0 && precedes(items[place], items[place - 1]); --place) {
        std::swap(items[place].element, items[place - 1].element);
      }
    }
  }

  const size_t position_;
  Item* const spare_;
  size_t keys_read_ = 0;
};

enum class Duplicates : bool { keep, drop };

template <Duplicates Policy>
[[gnu::always_inline]] inline Result sort_list(Context& context, Term list, size_t position) {
  constexpr uint64_t kSignBit = uint64_t{1} << 63;
  constexpr size_t kStepsPerKey = 4;
  Item* const room = reinterpret_cast<Item*>(scratch_bytes());
  size_t size = 0;
  uint64_t all_tags = 0;
  const Term rest = walk_list(list, size, kMostElements, [&](Term element) __attribute__((always_inline)) {
    if (position != 0 && !(element.is_tuple() && Tuple(element).arity() >= position)) return false;
    const uint64_t key = key_at(element, position).bits();
    all_tags |= key;
    room[size] = {key ^ kSignBit, element};  // the code of a small integer
    return true;
  });
  if (!rest.is_nil()) return decline();
  if (size < 2) return list;

  const Items items(room, size);
  if (Term::from_bits(all_tags).is_small()) {
    sort_by_code(items, room + size);
  } else {
    Sorter sorter(position, room + size);
    sorter.sort(items);
    charge_steps(context, kStepsPerKey * sorter.keys_read());
    if (sorter.has_given_up()) return decline();
  }
  charge_steps(context, kStepsPerKey * size);

  Term* const cells = context.heap.allocate(2 * size);
  Term* cell = cells;
  for (const Item& item : items) {
    const bool may_drop = Policy == Duplicates::drop && cell != cells;
    if (may_drop && equal(key_at(cell[-2], position), key_at(item.element, position))) continue;
    cell[0] = item.element;
    cell[1] = Term::cons(cell + 2);
    cell += 2;
  }
  cell[-1] = Term::nil();
  context.heap.retract(cell);
  return Term::cons(cells);
}

template <Duplicates Policy>
Result sort(Context& context, Term list) {
  return sort_list<Policy>(context, list, 0);
}

template <Duplicates Policy>
Result sort_by_key(Context& context, Natural position, Term list) {
  return position.value > 0 ? sort_list<Policy>(context, list, position.value) : decline();
}

constexpr Builtin kFastPaths[] = {
    builtin<sort<Duplicates::keep>>("lists", "sort"),
    builtin<sort<Duplicates::drop>>("lists", "usort"),
    builtin<sort_by_key<Duplicates::keep>>("lists", "keysort"),
    builtin<sort_by_key<Duplicates::drop>>("lists", "ukeysort"),
};
const FastPathTable table("split_1", kFastPaths);

}  // namespace
}  // namespace clause
