// vm/runtime/collector.cpp: minor and full collections, and the sizes that they choose.
//
// The collector has two generations. The young one is the nursery and any overflow blocks; the old one is a single
// range. A minor collection copies the live young terms to the end of the old range; a full one copies all live terms
// to a new range. Objects never point to younger ones, so there is no write barrier and no remembered set.
//
// Costs are amortised by sizing: the nursery is at least as large as the roots that each collection scans, and the old
// range at least twice what survived.
//
// A large binary usually sets off a collection while it is still in use, and is dead soon after. So survivors that
// keep much memory alive outside the heap are promoted on probation: the next minor collection moves those of them
// that are still live, and releases the rest. Only then do they count towards a full collection.
#include "vm/runtime/collector.h"

#include <algorithm>
#include <utility>

#include "vm/exec/context.h"
#include "vm/exec/process_hooks.h"
#include "vm/exec/trace_hooks.h"
#include "vm/memory/blocks.h"
#include "vm/memory/literals.h"
#include "vm/memory/shares.h"
#include "vm/runtime/frames.h"

namespace clause {

namespace {

constexpr size_t kSmallestNursery = 256;
constexpr size_t kCacheNursery = size_t{1} << 16;  // half of a typical L2 cache
constexpr size_t kLargestNursery = size_t{1} << 20;
constexpr size_t kSmallOldSpace = 4096;  // below this, unused room is real memory and worth a second pass to save
constexpr size_t kTinyOldSpace = 192;
constexpr size_t kManyProcesses = 256;
constexpr int64_t kSharedAllowance = int64_t{4} << 20;
constexpr size_t kProbationWeight = size_t{64} << 10;
constexpr size_t kSharedBytesPerRoot = 64;
constexpr size_t kMostExtraSharedBytes = size_t{32} << 20;

// The most that a waiting process keeps. More gives the terms of a request the time to die, which is worth the memory
// only while processes are few.
size_t resting_nursery() { return process_count() > kManyProcesses ? 2048 : 8192; }

// Addresses, as a test of one comparison. It may wrap round, and so stand for everything but a range.
struct Range {
  uint64_t start = 0;
  uint64_t bytes = 0;

  static Range of(std::span<const Term> words) {
    return {reinterpret_cast<uint64_t>(words.data()), words.size_bytes()};
  }
  Range complement() const { return {start + bytes, 0 - bytes}; }
};

std::atomic<uint64_t> total_collections{0};
std::atomic<uint64_t> total_reclaimed{0};

// Copies what is reachable to `top`, breadth first, except for literals and what lies in the kept range.
class Evacuator final : public RootVisitor {
public:
  // The copies follow `held`, whose objects count as roots.
  Evacuator(std::span<Term> held, Range kept)
      : top(held.data() + held.size()), scanned_(held.data()), kept_start_(kept.start), kept_bytes_(kept.bytes) {}

  void visit(std::span<Term> roots) override {
    root_count += roots.size();
    for (Term& root : roots) top = forward(root, top, kept_start_, kept_bytes_, literal_range);
  }

  void finish() {
    // Locals, so that stores to the heap do not force these to be loaded again.
    const uint64_t kept_start = kept_start_;
    const uint64_t kept_bytes = kept_bytes_;
    const LiteralRange literals = literal_range;
    Term* end = top;
    for (Term* word = scanned_; word < end; ++word) {
      if (!word->is_header()) {
        end = forward(*word, end, kept_start, kept_bytes, literals);
      } else if (word->header_kind() >= Kind::heap_bits) {
        word += word->header_size();
      } else if (word->header_kind() == Kind::match_context) {
        auto& context = *reinterpret_cast<Slice*>(word);
        end = forward(context.owner, end, kept_start, kept_bytes, literals);
        if (context.owner.kind() == Kind::heap_bits) context.data = context.owner.as<HeapBits>().data();
        word += Slice::kWords - 1;
      }
    }
    top = scanned_ = end;
  }

  Term* top;
  size_t root_count = 0;

private:
  [[gnu::always_inline]] static Term* forward(Term& slot, Term* end, uint64_t kept_start, uint64_t kept_bytes,
                                              LiteralRange literals) {
    const Term term = slot;
    if (term.is_immediate() || term.bits() - kept_start < kept_bytes || term.bits() - literals.start < literals.size) {
      return end;
    }
    if (term.is_cons()) {
      Term* cell = term.cell();
      if (cell[0].bits() == Term::kMovedByte) {
        slot = cell[1];
        return end;
      }
      end[0] = cell[0];
      end[1] = cell[1];
      cell[0] = Term::from_bits(Term::kMovedByte);
      slot = cell[1] = Term::cons(end);
      return end + 2;
    }
    Term* words = term.words();
    const Term header = words[0];
    if (!header.is_header()) {
      slot = header;
      return end;
    }
    const size_t size = header.header_size();
    end[0] = header;
    for (size_t index = 1; index <= size; ++index) {
      end[index] = words[index];
      asm("");  // most objects are a few words long, so a call to memcpy would cost more than it saves
    }
    slot = words[0] = Term::object(end);
    return end + size + 1;
  }

  Term* scanned_;
  uint64_t kept_start_;
  uint64_t kept_bytes_;
};

}  // namespace

class Collector {
public:
  Collector(Context& context, std::span<Term> extra_roots)
      : context_(context), heap_(context.heap), extra_roots_(extra_roots) {}

  void collect(Collection collection, bool resting) {
    const size_t young = heap_.young_words();
    const size_t old = heap_.old_words();
    const size_t room = static_cast<size_t>(heap_.old_end_ - heap_.old_top_);
    size_t nursery = 0;
    if (collection == Collection::needed && room >= young + heap_.probation_.words &&
        heap_.old_shared_allowance_ >= 0) {
      collect_young();
      nursery = next_nursery_size(young, heap_.old_words() - old, resting);
    } else if (collection == Collection::compact) {
      collect_all(old + young);
      if (heap_.old_words() < old + young) collect_all(heap_.old_words());
      context_.stack.shrink(0);
    } else {
      // How much survives is known only afterwards; pages that stay untouched cost nothing.
      collect_all(old_space_for(old + young, first_block_words()));
      nursery = next_nursery_size(young, heap_.old_words() - std::min(old, heap_.old_words()), resting);
      fit_old_space(nursery);
      if (context_.stack.capacity() > 4 * context_.stack.used() + kCacheNursery) {
        context_.stack.shrink(context_.stack.used());
      }
    }
    reset_nursery(nursery);
    total_collections.fetch_add(1, std::memory_order_relaxed);
    total_reclaimed.fetch_add(old + young - std::min(old + young, heap_.old_words()), std::memory_order_relaxed);
  }

  static std::span<Term> old_space(Heap& heap) { return {heap.old_start_, heap.old_top_}; }

  size_t first_block_words() const {
    const Heap::Block* block = heap_.young_;
    while (block != nullptr && block->previous != nullptr) block = block->previous;
    return block == nullptr ? 0 : block->capacity;
  }

private:
  static size_t old_space_for(size_t live, size_t nursery) { return 2 * live + nursery + nursery / 2; }

  Term* evacuate(std::span<Term> held, Range kept) {
    Evacuator evacuator(held, kept);
    evacuator.visit(extra_roots_);
    visit_stack_roots(context_.stack, evacuator);
    context_.visit_roots(evacuator);
    evacuator.finish();
    root_words_ = std::max(evacuator.root_count, context_.stack.used());
    return evacuator.top;
  }

  // Moves the surviving handles of a list to the old list, and releases the rest. Gives the survivors' weight.
  int64_t sweep(Handle* handle) {
    size_t weight = 0;
    for (; handle != nullptr; handle = handle->next) {
      if (handle->header.is_header()) {
        handle->shared->release();
        continue;
      }
      auto& moved = handle->header.as<Handle>();
      moved.next = heap_.old_handles_;
      heap_.old_handles_ = &moved;
      weight += share_of(*moved.shared);
    }
    return static_cast<int64_t>(weight);
  }

  void collect_young() {
    Term* const start = heap_.old_top_;
    heap_.old_top_ = evacuate({start, 0}, Range::of({heap_.old_start_, heap_.old_end_}));
    const std::span<Term> promoted(start, heap_.old_top_);
    const int64_t weight = sweep(std::exchange(heap_.young_handles_, nullptr));
    if (const Heap::Probation earlier = std::exchange(heap_.probation_, {}); earlier.words != 0) {
      end_probation({start - earlier.words_after - earlier.words, earlier.words}, promoted);
    }
    // Probation copies the terms once more, so it must stand to gain more than they take.
    if (static_cast<size_t>(weight) >= std::max(kProbationWeight, 2 * promoted.size_bytes()) &&
        promoted.size() <= UINT32_MAX) {
      const auto words_after = static_cast<uint32_t>(heap_.old_top_ - start - std::ssize(promoted));
      heap_.probation_ = {static_cast<uint32_t>(promoted.size()), words_after};
      weight_on_probation_ = static_cast<size_t>(weight);
    } else {
      heap_.old_shared_allowance_ -= weight;
    }
    if (heap_.minor_collections != UINT16_MAX) ++heap_.minor_collections;
  }

  // Only the roots and the terms that were promoted since can point to these.
  void end_probation(std::span<Term> terms, std::span<Term> promoted_since) {
    heap_.old_top_ = evacuate(promoted_since, Range::of(terms).complement());
    heap_.old_shared_allowance_ -= sweep(unlink_handles_in(terms));
    terms.front() = Term::header(Kind::heap_bits, terms.size() - 1);  // the old range must stay readable end to end
  }

  // The chain has the handles of later collections first, so the search ends at the first older one.
  Handle* unlink_handles_in(std::span<const Term> terms) {
    Handle* found = nullptr;
    for (Handle** link = &heap_.old_handles_; *link != nullptr && &(*link)->header >= terms.data();) {
      if (&(*link)->header >= terms.data() + terms.size()) {
        link = &(*link)->next;
      } else {
        Handle* handle = std::exchange(*link, (*link)->next);
        handle->next = std::exchange(found, handle);
      }
    }
    return found;
  }

  void collect_all(size_t capacity) {
    auto* start = static_cast<Term*>(allocate_block(capacity * sizeof(Term)));
    Term* top = evacuate({start, 0}, {});
    int64_t weight = sweep(std::exchange(heap_.old_handles_, nullptr));
    weight += sweep(std::exchange(heap_.young_handles_, nullptr));
    heap_.old_shared_allowance_ = std::max({weight, kSharedAllowance, (top - start) * int64_t{sizeof(Term)}});
    heap_.probation_ = {};
    heap_.free_old_space();
    heap_.old_start_ = start;
    heap_.old_top_ = top;
    heap_.old_end_ = start + capacity;
    heap_.minor_collections = 0;
  }

  // An old range far larger than what survived would put off the next full collection, and so only ever grow.
  void fit_old_space(size_t nursery) {
    // One of many servers that hold next to nothing keeps no room for garbage, at the price of copying all each time.
    const bool stays_tiny = heap_.waits > 1 && heap_.old_words() < kTinyOldSpace && process_count() > kManyProcesses;
    const size_t wanted = stays_tiny ? heap_.old_words() : old_space_for(heap_.old_words(), nursery);
    const auto capacity = static_cast<size_t>(heap_.old_end_ - heap_.old_start_);
    if (capacity <= wanted) return;
    if (capacity > 2 * wanted && heap_.old_words() < kSmallOldSpace) {
      collect_all(wanted);
    } else {
      const size_t bytes = shrink_block(heap_.old_start_, capacity * sizeof(Term), wanted * sizeof(Term));
      heap_.old_end_ = heap_.old_start_ + bytes / sizeof(Term);
    }
  }

  size_t next_nursery_size(size_t allocated, size_t survived, bool resting) const {
    if (collect_at_every_allocation) return 0;
    size_t size = first_block_words();
    if (resting) {
      size = resting_nursery();
    } else if (size == 0) {
      // It has just woken from hibernation, and so has no room to promote into: its next collection copies everything.
      size = std::min(std::bit_floor(heap_.old_words()), resting_nursery());
    } else if (heap_.waits > 32) {
      size /= 2;
    } else if (heap_.waits > 0) {
      if (heap_.waits < 8 && size < resting_nursery()) size = std::min(4 * size, resting_nursery());
    } else if (size < kCacheNursery) {
      if (allocated >= size / 2) size = std::min(4 * size, kCacheNursery);
    } else if (survived > size / 16) {
      size = std::min(2 * size, kLargestNursery);  // gives medium-lived terms the time to die
    } else if (survived < size / 256) {
      size = std::max(size / 2, kCacheNursery);
    }
    const Context::NurseryBounds bounds = context_.nursery_bounds();
    size = std::max({size, kSmallestNursery, bounds.minimum});
    if (size < root_words_) size = std::bit_ceil(root_words_);
    return std::min(size, bounds.maximum);
  }

  void reset_nursery(size_t size) {
    Heap::Block* kept = nullptr;
    for (Heap::Block** link = &heap_.young_; *link != nullptr; link = &(*link)->previous) {
      if ((*link)->previous == nullptr && (*link)->capacity == size) {
        kept = std::exchange(*link, nullptr);
        break;
      }
    }
    Heap::free_blocks(std::exchange(heap_.young_, kept));
    heap_.top = kept == nullptr ? nullptr : kept->words();
    heap_.limit = kept == nullptr ? nullptr : kept->words() + size;
    if (kept == nullptr && size != 0) heap_.push_block(size);
    heap_.wants_collection = false;
    // The next collection is put off for longer if it has many roots to scan, or would find the same binaries in use.
    const size_t extra_bytes = root_words_ * kSharedBytesPerRoot + 2 * weight_on_probation_;
    heap_.young_shared_allowance_ =
        Heap::kYoungSharedKilobytes + static_cast<int32_t>(std::min(extra_bytes, kMostExtraSharedBytes) / 1024);
    heap_.waits = 0;
  }

  Context& context_;
  Heap& heap_;
  std::span<Term> extra_roots_;
  size_t root_words_ = 0;
  size_t weight_on_probation_ = 0;
};

void collect_garbage(Context& context, Collection collection, std::span<Term> extra_roots) {
  const bool is_watched = trace::watches(context.id, trace::kCollections);
  if (is_watched) trace::collection_starts(context, collection != Collection::needed);
  Collector(context, extra_roots).collect(collection, false);
  if (is_watched) trace::collection_ended(context, collection != Collection::needed);
}

std::span<Term> old_space_of(Heap& heap) { return Collector::old_space(heap); }

bool note_waiting(Context& context) {
  Heap& heap = context.heap;
  Collector collector(context, {});
  // Only the first wait after a collection can find a nursery that grew during a long computation.
  const bool oversized = heap.waits == 0 && collector.first_block_words() > resting_nursery() &&
                         collector.first_block_words() > context.nursery_bounds().minimum;
  const bool collects = oversized || heap.wants_collection;
  const bool is_watched = collects && trace::watches(context.id, trace::kCollections);
  if (is_watched) trace::collection_starts(context, /*is_full=*/false);
  if (collects) collector.collect(Collection::needed, oversized);
  if (is_watched) trace::collection_ended(context, /*is_full=*/false);
  if (heap.waits != UINT8_MAX) ++heap.waits;
  return collects;
}

CollectionTotals collection_totals() {
  return {total_collections.load(std::memory_order_relaxed), total_reclaimed.load(std::memory_order_relaxed)};
}

}  // namespace clause
