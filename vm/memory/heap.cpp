// vm/memory/heap.cpp: a heap's blocks, and its counts on shared objects.
#include "vm/memory/heap.h"

#include <algorithm>
#include <new>

#include "vm/memory/blocks.h"
#include "vm/memory/memory_limit.h"
#include "vm/memory/shares.h"

namespace clause {
namespace {

// A new heap grows by small blocks, so that an idle process is tiny and a short-lived one never collects.
constexpr size_t kFirstBlockWords = 16;
constexpr size_t kUncollectedWords = 256;
constexpr size_t kLargestOverflowWords = size_t{1} << 20;

// A process that keeps looking up the same large binary takes on no more memory by that.
bool repeats_a_recent_one(const Handle& handle) {
  constexpr int kRecentHandles = 4;
  const Handle* earlier = handle.next;
  for (int left = kRecentHandles; left > 0 && earlier != nullptr; --left, earlier = earlier->next) {
    if (earlier->shared == handle.shared) return true;
  }
  return false;
}

}  // namespace

void Heap::take_over(Heap& other) {
  *this = other;
  other = Heap();
}

Heap::~Heap() {
  release_all(young_handles_);
  release_all(old_handles_);
  free_blocks(young_);
  free_old_space();
}

void Heap::free_blocks(Block* latest) {
  while (latest != nullptr) {
    Block* previous = latest->previous;
    free_block(latest, sizeof(Block) + latest->capacity * sizeof(Term));
    latest = previous;
  }
}

void Heap::free_old_space() {
  if (old_start_ != nullptr) free_block(old_start_, static_cast<size_t>(old_end_ - old_start_) * sizeof(Term));
}

Heap::Block& Heap::create_block(size_t capacity, MappingUse use) {
  return *new (allocate_block(sizeof(Block) + capacity * sizeof(Term), use)) Block{.capacity = capacity};
}

void Heap::push_block(Block& block) {
  block.earlier_words = young_words();
  block.previous = std::exchange(young_, &block);
  top = block.words();
  limit = top + block.capacity;
}

Term* Heap::allocate_fragment(size_t words) { return create_block(words).words(); }

void Heap::free_fragment(Term* words) { free_blocks(reinterpret_cast<Block*>(words) - 1); }

void Heap::adopt_fragment(Term* words) {
  Block& fragment = reinterpret_cast<Block*>(words)[-1];
  if (young_ == nullptr) {
    push_block(fragment);
    top = limit;
  } else {
    fragment.previous = std::exchange(young_->previous, &fragment);
    young_->earlier_words += fragment.capacity;
  }
  // To collect now would be to copy the message after all. It is likely to be dead when the process next waits.
  const size_t excess = young_words() - std::min<size_t>(young_words(), nursery_size);
  has_spilled |= excess != 0;
  wants_collection |=
      collect_at_every_allocation || excess > nursery_size + std::min(4 * fragment.capacity, kLargestOverflowWords);
}

void Heap::add_block(size_t words) {
  const size_t used = young_words();
  if (collect_at_every_allocation) {
    wants_collection = true;
    push_block(words);
  } else if (used + words <= kUncollectedWords && nursery_size == 0 && old_start_ == nullptr) {
    push_block(std::max({words, kFirstBlockWords, 3 * used}));
  } else {
    // Usually a collection follows at once, so the first overflow block is small.
    const size_t overflowed = wants_collection && young_ != nullptr ? 2 * young_->capacity : 0;
    wants_collection = true;
    const size_t capacity = std::max(words, std::clamp(overflowed, size_t{64}, kLargestOverflowWords));
    claim_memory(capacity * sizeof(Term), (used + words) * sizeof(Term));
    push_block(capacity);
  }
}

Term Heap::tuple_of(std::span<const Term> elements) {
  Term* words = object(Kind::tuple, elements.size());
  std::copy(elements.begin(), elements.end(), words + 1);
  return Term::object(words);
}

Term Heap::list_of(std::span<const Term> elements, Term tail) {
  if (elements.empty()) return tail;
  Term* const first = allocate(2 * elements.size());
  Term* cell = first;
  for (const Term element : elements) {
    cell[0] = element;
    cell[1] = Term::cons(cell + 2);
    cell += 2;
  }
  cell[-1] = tail;
  return Term::cons(first);
}

Term Heap::handle(Kind kind, Shared* shared, Term detail) {
  auto* handle = new (allocate(Handle::kWords)) Handle{Term::header(kind, Handle::kWords - 1), shared, nullptr, detail};
  adopt(*handle);
  return Term::object(handle);
}

void Heap::adopt(Handle& handle) {
  handle.next = young_handles_;
  young_handles_ = &handle;
  // Memory that others hold too would not be freed by collecting this heap, so only a share of it counts.
  const size_t kilobytes = share_of(*handle.shared) / 1024;
  if (kilobytes == 0 || repeats_a_recent_one(handle)) return;
  young_shared_allowance_ -= static_cast<uint16_t>(std::min<size_t>(kilobytes, young_shared_allowance_));
  if (young_shared_allowance_ == 0) wants_collection = true;
}

std::span<Term> Heap::aged_terms() const {
  Block* block = young_;
  while (block != nullptr && block->aged_words == 0) block = block->previous;
  return block != nullptr ? std::span(block->words(), block->aged_words) : std::span<Term>();
}

size_t Heap::young_words() const {
  return young_ == nullptr ? 0 : young_->earlier_words + static_cast<size_t>(top - young_->words());
}

size_t Heap::nursery_capacity() const {
  size_t words = 0;
  for (const Block* block = young_; block != nullptr; block = block->previous) words += block->capacity;
  return words;
}

size_t Heap::capacity() const { return nursery_capacity() + static_cast<size_t>(old_end_ - old_start_); }

size_t Heap::shared_bytes() const {
  size_t bytes = 0;
  for (const Handle* list : {young_handles_, old_handles_}) {
    for (const Handle* handle = list; handle != nullptr; handle = handle->next) bytes += handle->shared->weight;
  }
  return bytes;
}

}  // namespace clause
