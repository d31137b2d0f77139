// vm/data/map_sorting.cpp: sorts runs of a map's entries, and then merges them.
//
// The state is {Map, Position, Runs} at first, and then {Runs}. A run is [KeysAndValues | NextIndex].
#include "vm/data/map_sorting.h"

#include <algorithm>

#include "vm/data/compare.h"
#include "vm/data/lists.h"
#include "vm/data/map_walk.h"
#include "vm/term/shorthands.h"

namespace clause {
namespace {

constexpr size_t kRunLength = 8192;

size_t comparisons_for(size_t entries, size_t ways) { return entries * std::bit_width(ways); }

SortingStep sort_run(Heap& heap, Term map, size_t position, Term runs) {
  std::vector<MapEntry> entries;
  position = walk_map<MapOrder::forwards>(map, position, kRunLength, [&](MapEntry entry) { entries.push_back(entry); });
  std::ranges::sort(entries, [](MapEntry left, MapEntry right) { return compare_keys(left.key, right.key) < 0; });
  const size_t comparisons = comparisons_for(entries.size(), entries.size());
  if (position == 0 && runs.is_nil()) return {std::move(entries), Term::nil(), comparisons};

  std::vector<Term> words;
  for (const auto [key, value] : entries) words.insert(words.end(), {key, value});
  runs = heap.cons(heap.cons(heap.tuple_of(words), natural(0)), runs);
  return {{}, position == 0 ? heap.tuple(runs) : heap.tuple(map, natural(position), runs), comparisons};
}

struct Run {
  MapEntry first() const { return {Tuple(words)[next], Tuple(words)[next + 1]}; }
  Term words;
  size_t next;
};

SortingStep merge_runs(Heap& heap, Term saved_runs) {
  std::vector<Run> runs;
  for (const Term run : ListElements(saved_runs))
    runs.push_back({run.head(), static_cast<size_t>(run.tail().as_small())});
  const auto starts_later = [](const Run& left, const Run& right) {
    return compare_keys(left.first().key, right.first().key) > 0;
  };
  std::ranges::make_heap(runs, starts_later);

  SortingStep step{.comparisons = comparisons_for(kRunLength, runs.size())};
  while (!runs.empty() && step.entries.size() < kRunLength) {
    std::ranges::pop_heap(runs, starts_later);
    Run& least = runs.back();
    step.entries.push_back(least.first());
    least.next += 2;
    if (least.next == Tuple(least.words).arity()) {
      runs.pop_back();
    } else {
      std::ranges::push_heap(runs, starts_later);
    }
  }
  ListBuilder rest(heap);
  for (const Run& run : runs) rest.push(heap.cons(run.words, natural(run.next)));
  step.rest = runs.empty() ? Term::nil() : heap.tuple(rest.finish());
  return step;
}

}  // namespace

SortingStep sort_map_further(Heap& heap, Term state) {
  if (state.is_map()) return sort_run(heap, state, 0, Term::nil());
  const Tuple parts(state);
  return parts.arity() == 1 ? merge_runs(heap, parts[0]) : sort_run(heap, parts[0], parts[1].as_small(), parts[2]);
}

}  // namespace clause
