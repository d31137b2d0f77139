// vm/collector/collector.cpp: minor and full collections.
//
// A term is young or old. The young ones lie in the nursery, in overflow blocks, in large messages, and in the survivor
// space; the old ones in a single range. A minor collection moves what is live in the survivor space to the end of the
// old range, and the other live young terms to a new survivor space. So a term that was merely in use at one collection
// never becomes old. A full collection also moves the old terms, to a new range.
//
// Objects never point to younger ones, so there is no write barrier and no remembered set.
//
// Ageing copies lasting terms twice. When most survivors turn out to last, the next few collections promote at once.
#include "vm/collector/collector.h"

#include <algorithm>
#include <utility>

#include "vm/collector/evacuator.h"
#include "vm/collector/nursery_size.h"
#include "vm/collector/prefault_task.h"
#include "vm/collector/stack_roots.h"
#include "vm/context/context.h"
#include "vm/context/trace_hooks.h"
#include "vm/memory/blocks.h"
#include "vm/memory/shares.h"
#include "vm/memory/usage.h"

namespace clause {
namespace {

// In words.
constexpr size_t kSmallOldSpace = 4096;  // below this, unused room is real memory and worth a second pass to save
constexpr size_t kSmallNursery = 8192;
constexpr size_t kMostAgedWords = 2 * kLargestNursery;
constexpr size_t kSurvivorsWorthJudging = 1024;
constexpr size_t kBlockOverhead = 16;  // so that a nursery and its headers do not spill into another page

constexpr uint8_t kPromotingCollections = 14;

// In bytes of binaries and resources.
constexpr size_t kOldSharedAllowance = size_t{4} << 20;
constexpr size_t kHeavySurvivors = size_t{64} << 10;
constexpr size_t kSharedBytesPerWord = 64;
constexpr size_t kMostExtraSharedBytes = size_t{32} << 20;

size_t block_words_for(size_t nursery_size) { return nursery_size - std::min(nursery_size, kBlockOverhead); }

// The rest of the block is for when the nursery overflows a little, and all of it might survive.
size_t usable_words_of(size_t nursery_size) { return block_words_for(nursery_size - nursery_size / 32); }

int32_t in_kilobytes(size_t bytes) { return static_cast<int32_t>(std::min<size_t>((bytes + 1023) / 1024, 1 << 30)); }

}  // namespace

class Collector {
public:
  Collector(Context& context, std::span<Term> extra_roots)
      : context_(context), heap_(context.heap), extra_roots_(extra_roots) {}

  void collect(Collection collection, bool is_about_to_wait) {
    const size_t words_before = heap_.young_words() + heap_.old_words();
    if (collection == Collection::compact) {
      compact();
    } else {
      collect_and_resize(collection, is_about_to_wait);
    }
    heap_.wants_collection = heap_.has_spilled = false;
    heap_.waits = 0;
    heap_.young_shared_allowance_ = static_cast<uint16_t>(Heap::kYoungSharedKilobytes + extra_shared_bytes() / 1024);
    Usage::add(Usage::Figure::collections, 1);
    Usage::add(Usage::Figure::words_reclaimed, words_before - heap_.young_words() - heap_.old_words());
  }

  static std::span<Term> old_space(Heap& heap) { return {heap.old_start_, heap.old_top_}; }

private:
  using Block = Heap::Block;

  size_t old_capacity() const { return static_cast<size_t>(heap_.old_end_ - heap_.old_start_); }

  // The next collection is put off for longer if it has many roots to scan. So it is if it would promote binaries that
  // are still in use, since only a full collection frees those; but for a small heap that is cheaper than the memory.
  size_t extra_shared_bytes() const {
    const size_t against_promotion = std::min(2 * young_weight_, heap_.old_words() * kSharedBytesPerWord);
    return std::min(use_.roots * kSharedBytesPerWord + against_promotion, kMostExtraSharedBytes);
  }

  void compact() {
    move_live_terms(/*ages=*/false, heap_.old_words() + heap_.young_words());
    if (heap_.old_words() < old_capacity()) move_live_terms(/*ages=*/false, heap_.old_words());
    context_.stack.shrink(0);
    reset_nursery(0, /*reuses_block=*/false);
  }

  void collect_and_resize(Collection collection, bool is_about_to_wait) {
    const bool ages =
        collection == Collection::needed && heap_.promoting_collections_ == 0 && heap_.young_words() <= kMostAgedWords;
    if (heap_.promoting_collections_ != 0) --heap_.promoting_collections_;
    bool is_full = collect_once(ages, collection == Collection::full);
    const NurseryUse use = use_;
    const size_t size = next_nursery_size(context_, use, is_about_to_wait);
    // The survivor space had to have room for everything, and should not stay if that was far too much.
    if (survivors_ != nullptr && survivors_->capacity > 2 * (survivors_->aged_words + size)) {
      is_full |= collect_once(/*ages=*/false, /*is_full=*/false);
    }
    if (is_full) fit_old_space_and_stack(size);
    use_ = use;
    // Only a process that has its core to itself finds its nursery in the cache again.
    reset_nursery(size, /*reuses_block=*/size > kSmallNursery && heap_.waits == 0 && !is_about_to_wait);
  }

  // Gives whether it was a full collection.
  bool collect_once(bool ages, bool is_full) {
    const size_t promotable = ages ? heap_.aged_terms().size() : heap_.young_words();
    is_full |= old_capacity() - heap_.old_words() < promotable || heap_.old_shared_allowance_ < 0;
    // How much survives is known only afterwards; pages that stay untouched cost nothing.
    const size_t likely_survivors = heap_.nursery_size > kSmallNursery ? heap_.young_words() : promotable;
    move_live_terms(ages, is_full ? old_space_for(heap_.old_words() + promotable, heap_.nursery_size, likely_survivors)
                                  : kSameOldSpace);
    return is_full;
  }

  // The room must pay for the next full collection, and take what a minor one may promote.
  size_t old_space_for(size_t live, size_t nursery, size_t survivors) const {
    const size_t promotable = heap_.promoting_collections_ != 0 ? nursery + nursery / 2 : 2 * survivors;
    return 2 * live + context_.stack.used() + nursery / 4 + std::min(promotable, 2 * nursery);
  }

  // Afterwards the heap's young terms are its survivors, and its other young blocks await reset_nursery().
  void move_live_terms(bool ages, size_t new_old_capacity) {
    const bool is_full = new_old_capacity != kSameOldSpace;
    const std::span<Term> aged = heap_.aged_terms();
    const size_t allocated = heap_.young_words() - aged.size();
    // The heap owns this block at once, in case the next one is refused.
    if (ages) heap_.push_block(std::max(allocated, block_words_for(heap_.nursery_size)));
    survivors_ = ages ? heap_.young_ : nullptr;
    Term* const old_top =
        is_full ? static_cast<Term*>(allocate_block(new_old_capacity * sizeof(Term))) : heap_.old_top_;

    const AddressRange old = AddressRange::of(old_space(heap_));
    const Evacuator::Plan plan{.kept = is_full ? AddressRange{} : old,
                               .promoted = {ages ? AddressRange::of(aged) : AddressRange::everything(), old}};
    Evacuator evacuator(plan, heap_.top, old_top);
    Watermarks watermarks(context_.stack, is_full, ages);
    evacuator.visit(extra_roots_);
    context_.visit_roots(evacuator);
    const size_t roots_outside_stack = evacuator.root_words();
    evacuator.visit_stack(watermarks);
    // A nursery need not grow for frames that will be under a watermark.
    const size_t most_stack_words = watermarks.insert() ? 2 * Watermarks::kSpacing : SIZE_MAX;
    use_.roots = roots_outside_stack + std::min(evacuator.root_words() - roots_outside_stack, most_stack_words);

    const std::span<Term> promoted(old_top, evacuator.old_top());
    const std::span<Term> survivors(heap_.top, evacuator.survivor_top());
    const size_t promoted_weight = sweep_handles(is_full, survivors);
    const size_t old_growth = promoted.size() - (is_full ? std::min(promoted.size(), heap_.old_words()) : 0);
    use_.allocated = allocated;
    use_.survived = ages ? survivors.size() : old_growth;
    leave_only(survivors);
    if (is_full) {
      replace_old_space(promoted, new_old_capacity, promoted_weight);
    } else {
      heap_.old_top_ = evacuator.old_top();
      heap_.old_shared_allowance_ -= in_kilobytes(promoted_weight);
      if (heap_.minor_collections != UINT16_MAX) ++heap_.minor_collections;
      judge_ageing(ages ? aged.size() : 0, promoted.size(), young_weight_ + promoted_weight);
    }
  }

  // Releases the handles that are dead, and chains the others by their generation. Gives the weight of the old ones.
  size_t sweep_handles(bool is_full, std::span<const Term> survivors) {
    Handle* const chains[] = {std::exchange(heap_.young_handles_, nullptr),
                              is_full ? std::exchange(heap_.old_handles_, nullptr) : nullptr};
    size_t old_weight = young_weight_ = 0;
    for (Handle* handle : chains) {
      for (; handle != nullptr; handle = handle->next) {
        if (handle->header.is_header()) {
          handle->shared->release();
          continue;
        }
        auto& moved = handle->header.as<Handle>();
        const bool is_young = AddressRange::of(survivors).contains(handle->header);
        moved.next = std::exchange(is_young ? heap_.young_handles_ : heap_.old_handles_, &moved);
        (is_young ? young_weight_ : old_weight) += share_of(*moved.shared);
      }
    }
    return old_weight;
  }

  void leave_only(std::span<Term> survivors) {
    if (heap_.young_ == nullptr) return;
    for (Block* block = heap_.young_; block != nullptr; block = block->previous) block->aged_words = 0;
    heap_.young_->earlier_words = 0;
    heap_.young_->aged_words = survivors.size();
    heap_.top = heap_.young_->words() + survivors.size();
  }

  void replace_old_space(std::span<Term> terms, size_t capacity, size_t weight) {
    heap_.free_old_space();
    heap_.old_start_ = terms.data();
    heap_.old_top_ = terms.data() + terms.size();
    heap_.old_end_ = terms.data() + capacity;
    heap_.old_shared_allowance_ = in_kilobytes(std::max({weight, kOldSharedAllowance, terms.size_bytes()}));
    heap_.minor_collections = 0;
  }

  void judge_ageing(size_t aged, size_t promoted, size_t weight) {
    if (weight >= std::max(kHeavySurvivors, 2 * promoted * sizeof(Term))) {
      // A large binary usually sets off a collection while it is still in use, and is dead soon after.
      heap_.promoting_collections_ = 0;
    } else if (aged >= kSurvivorsWorthJudging && 3 * promoted > 2 * aged) {
      heap_.promoting_collections_ = kPromotingCollections;
    }
  }

  // An old range far larger than what survived would put off the next full collection, and so only ever grow.
  void fit_old_space_and_stack(size_t nursery) {
    const size_t wanted = old_space_for(heap_.old_words(), nursery, heap_.young_words());
    const size_t capacity = old_capacity();
    const size_t live = heap_.old_words() + heap_.young_words();
    if (capacity > 2 * old_space_for(live, nursery, 0) && live < kSmallOldSpace) {
      move_live_terms(/*ages=*/false, old_space_for(live, nursery, 0));
    } else if (capacity > wanted) {
      const size_t bytes = shrink_block(heap_.old_start_, capacity * sizeof(Term), wanted * sizeof(Term));
      heap_.old_end_ = heap_.old_start_ + bytes / sizeof(Term);
    }
    Stack& stack = context_.stack;
    if (stack.capacity() > 4 * stack.used() + kCacheNursery) stack.shrink(stack.used());
  }

  // The nursery is the rest of the survivors' block if that will do, so that a small process has only one.
  void reset_nursery(size_t size, bool reuses_block) {
    const size_t aged = survivors_ != nullptr ? survivors_->aged_words : 0;
    const size_t room = survivors_ != nullptr ? survivors_->capacity - aged : 0;
    const bool shares_block = !reuses_block && room > size / 2 + size / 32;
    Block* others = survivors_ != nullptr ? std::exchange(survivors_->previous, nullptr) : heap_.young_;
    Block* const reused = shares_block ? nullptr : unlink_block(others, block_words_for(size));
    Heap::free_blocks(others);
    heap_.young_ = survivors_;
    heap_.top = heap_.limit = survivors_ != nullptr ? survivors_->words() + aged : nullptr;
    heap_.nursery_size = static_cast<uint32_t>(size);
    if (shares_block) {
      heap_.limit += std::min(room - size / 32, usable_words_of(size));
    } else if (size != 0) {
      reused != nullptr ? heap_.push_block(*reused) : add_nursery(size, /*is_computing=*/reuses_block);
      heap_.limit = heap_.top + usable_words_of(size);
    }
  }

  void add_nursery(size_t size, bool is_computing) {
    const bool prefaults = is_computing && size >= kCacheNursery && has_scheduler_for_prefaulting();
    const MappingUse use = prefaults ? MappingUse::prefaulted : MappingUse::growing;
    heap_.push_block(Heap::create_block(block_words_for(size), use));
    if (prefaults) start_prefaulting();
  }

  static Block* unlink_block(Block*& chain, size_t capacity) {
    for (Block** link = &chain; *link != nullptr && capacity != 0; link = &(*link)->previous) {
      if ((*link)->capacity == capacity) return std::exchange(*link, (*link)->previous);
    }
    return nullptr;
  }

  static constexpr size_t kSameOldSpace = SIZE_MAX;

  Context& context_;
  Heap& heap_;
  std::span<Term> extra_roots_;
  // Of the latest move_live_terms().
  NurseryUse use_;
  Block* survivors_ = nullptr;
  size_t young_weight_ = 0;
};

namespace {

void collect_and_report(Context& context, Collection collection, std::span<Term> extra_roots, bool is_about_to_wait) {
  const bool is_watched = trace::watches(context.id, trace::kCollections);
  const bool is_full = collection == Collection::full || collection == Collection::compact;
  if (is_watched) trace::collection_starts(context, is_full);
  Collector(context, extra_roots).collect(collection, is_about_to_wait);
  if (is_watched) trace::collection_ended(context, is_full);
}

}  // namespace

void collect_garbage(Context& context, Collection collection, std::span<Term> extra_roots) {
  collect_and_report(context, collection, extra_roots, /*is_about_to_wait=*/false);
}

std::span<Term> old_space_of(Heap& heap) { return Collector::old_space(heap); }

bool note_waiting(Context& context) {
  Heap& heap = context.heap;
  // Between two requests next to nothing is live. So it collects now if the room would not last for another.
  const bool is_nearly_full = static_cast<size_t>(heap.limit - heap.top) * (heap.waits + 3U) < heap.nursery_size;
  // Only the first wait after a collection can find a nursery that grew during a long computation.
  const bool collects = is_nearly_full || heap.wants_collection || heap.has_spilled ||
                        (heap.waits == 0 && is_too_large_for_waiting(context));
  if (collects) collect_and_report(context, Collection::needed, {}, /*is_about_to_wait=*/true);
  if (heap.waits != UINT8_MAX) ++heap.waits;
  return collects;
}

}  // namespace clause
