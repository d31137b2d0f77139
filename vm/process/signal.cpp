// vm/process/signal.cpp: making and freeing signals.
//
// Threads: any.
#include "vm/process/signal.h"

#include <algorithm>

#include "vm/memory/memory_limit.h"
#include "vm/memory/object_words.h"
#include "vm/memory/small_blocks.h"
#include "vm/memory/usage.h"

namespace clause {
namespace {

// In words. A smaller signal is too small to be refused.
constexpr size_t kSmallestFragment = 400;
static_assert(sizeof(Signal) + sizeof(PackedTerm) + kSmallestFragment * (sizeof(Term) + sizeof(uint16_t)) <
              kLargeAllocationBytes);

uint16_t* places_in(Signal& signal) {
  PackedTerm& packed = signal.packed_term();
  return reinterpret_cast<uint16_t*>(reinterpret_cast<Term*>(&packed + 1) + packed.words());
}

[[gnu::always_inline]] inline Signal* allocate(size_t extra_bytes, Signal::Kind kind, Term from, Term number) {
  const size_t bytes = sizeof(Signal) + extra_bytes;
  Usage::add(Usage::Figure::process_bytes, bytes);
  return new (SmallBlocks::allocate(bytes))
      Signal{.kind = kind, .allocated_bytes = static_cast<uint16_t>(bytes), .from = from, .number = number};
}

}  // namespace

Signal* Signal::create(Kind kind, Term from, Term number) { return allocate(0, kind, from, number); }

Signal* Signal::create(Kind kind, Term from, Term number, Term content, Literals literals) {
  if (content.is_immediate()) {
    Signal* signal = allocate(0, kind, from, number);
    signal->content = content;
    return signal;
  }
  const StagedTerm staged(content, literals);
  Signal* signal = nullptr;
  if (staged.words() < kSmallestFragment) [[likely]] {
    const PointerPlaces places = staged.pointer_places();
    // At least a word follows the content, since a read of a bitstring may run past its end.
    const size_t bytes_after = std::max(places.size_bytes(), sizeof(Term));
    signal = allocate(sizeof(PackedTerm) + staged.words() * sizeof(Term) + bytes_after, kind, from, number);
    new (signal + 1) PackedTerm(staged);
    signal->pointer_count = static_cast<uint16_t>(places.size());
    copy_few_words(places_in(*signal), places.data(), places.size());
  } else {
    claim_memory(staged.words() * sizeof(Term));
    Term* const fragment = Heap::allocate_fragment(staged.words());
    signal = allocate(sizeof(PackedTerm), kind, from, number);
    new (signal + 1) PackedTerm(staged, fragment);
    signal->has_fragment = true;
  }
  signal->content = signal->packed_term().term();
  signal->packed = true;
  return signal;
}

Signal* Signal::with_callback(Callback callback) {
  Signal* signal = allocate(sizeof(Callback), Kind::callback, Term::nil(), Term::nil());
  new (signal + 1) Callback(std::move(callback));
  return signal;
}

void Signal::move_content_to(Heap& heap) {
  content = has_fragment ? packed_term().move_fragment_to(heap)
                         : packed_term().move_to(heap, {places_in(*this), pointer_count});
  packed = false;  // what is left of the packed term holds nothing
}

void Signal::destroy() {
  if (packed) [[unlikely]] {
    Term* const fragment = has_fragment ? packed_term().first_word() : nullptr;
    packed_term().~PackedTerm();
    if (fragment != nullptr) Heap::free_fragment(fragment);
  }
  if (kind == Kind::callback) [[unlikely]] {
    callback().~Callback();
  }
  Usage::subtract(Usage::Figure::process_bytes, allocated_bytes);
  SmallBlocks::free(this, allocated_bytes);
}

}  // namespace clause
