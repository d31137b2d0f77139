// vm/memory/heap.h: where one process's terms live. A Heap also serves alone, as scratch space for building a term.
//
// Allocation never collects: when the nursery is full the heap takes another block and asks for a collection, which
// comes at the next safe point. So C++ code may hold terms in local variables freely. No caller checks for failure: a
// block that does not fit ends the process, by an exception (support/refusal.h).
//
// Threads: a heap belongs to the thread that is running its process.
#pragma once

#include <concepts>
#include <span>
#include <utility>

#include "vm/memory/mappings.h"
#include "vm/term/objects.h"

namespace clause {

// Makes every safe point after an allocation collect, to flush out missed roots. Set before any process runs.
inline constinit bool collect_at_every_allocation = false;

// Gives up the counts of a chain of handles.
inline void release_all(const Handle* handle) {
  for (; handle != nullptr; handle = handle->next) handle->shared->release();
}

class Heap {
public:
  Heap() = default;
  Heap(const Heap&) = delete;
  ~Heap();

  // For an empty heap. The other is left empty instead.
  void take_over(Heap& other);

  // Uninitialised words. Whatever no term points to may be left so.
  Term* allocate(size_t words) {
    if (static_cast<size_t>(limit - top) < words) [[unlikely]] {
      add_block(words);
    }
    Term* start = top;
    top += words;
    return start;
  }

  // Gives back the words from `end` on, which must be the end of the latest allocation.
  void retract(Term* end) { top = end; }

  // An object whose `size` words the caller fills in.
  Term* object(Kind kind, size_t size, uint8_t extra = 0) {
    Term* words = allocate(size + 1);
    words[0] = Term::header(kind, size, extra);
    return words;
  }

  Term cons(Term head, Term tail) {
    Term* cell = allocate(2);
    cell[0] = head;
    cell[1] = tail;
    return Term::cons(cell);
  }

  template <std::same_as<Term>... Elements>
  Term tuple(Elements... elements) {
    Term* words = object(Kind::tuple, sizeof...(elements));
    [[maybe_unused]] Term* next = words;
    ((*++next = elements), ...);
    return Term::object(words);
  }

  Term tuple_of(std::span<const Term> elements);
  Term list_of(std::span<const Term> elements, Term tail = Term::nil());

  template <std::same_as<Term>... Elements>
  Term list(Elements... elements) {
    const Term array[] = {elements...};
    return list_of(array);
  }

  // The value must be finite.
  Term floating(double value) {
    const Term immediate = Term::immediate_float(value);
    if (!immediate.is_none()) return immediate;
    Term* words = object(Kind::floating, 1);
    words[1] = Term::from_bits(std::bit_cast<uint64_t>(value));
    return Term::object(words);
  }

  // An object of kind handle or resource, which takes over one of the caller's counts on `shared`.
  Term handle(Kind kind, Shared* shared, Term detail);

  // Takes on a handle that was just written into this heap, and its count.
  void adopt(Handle& handle);

  // A fragment is a block that is filled elsewhere and then becomes part of a heap, so that it need not be copied.
  static Term* allocate_fragment(size_t words);
  static void free_fragment(Term* words);
  void adopt_fragment(Term* words);

  std::span<Term> aged_terms() const;  // the young ones that have survived a collection
  size_t young_words() const;          // in use
  size_t old_words() const { return static_cast<size_t>(old_top_ - old_start_); }
  size_t nursery_capacity() const;
  size_t capacity() const;      // every word that the heap holds, used or not
  size_t shared_bytes() const;  // what its handles keep alive

  std::pair<const Handle*, const Handle*> handle_chains() const { return {young_handles_, old_handles_}; }

  // Native code reads and writes these three.
  Term* top = nullptr;
  Term* limit = nullptr;
  bool wants_collection = false;

  bool has_spilled = false;        // fragments have made the young terms more than a nursery holds
  uint16_t minor_collections = 0;  // since the last full one; stops at its maximum
  uint32_t nursery_size = 0;       // in words, as the last collection chose it
  uint8_t waits = 0;               // of its process, since the last collection; stops at its maximum

private:
  friend class Collector;

  struct Block {
    Block* previous;
    size_t capacity;
    size_t earlier_words;  // in use in the blocks before this one
    size_t aged_words;     // at its start
    Term* words() { return reinterpret_cast<Term*>(this + 1); }
  };

  Heap& operator=(const Heap&) = default;
  void add_block(size_t words);
  static Block& create_block(size_t capacity, MappingUse use = MappingUse::growing);
  void push_block(size_t capacity) { push_block(create_block(capacity)); }
  void push_block(Block& block);
  static void free_blocks(Block* latest);
  void free_old_space();

  uint8_t promoting_collections_ = 0;  // that are to come before the next one that lets terms age
  // The kilobytes of shared memory that young handles may yet take on before a collection looks for dead ones.
  static constexpr uint16_t kYoungSharedKilobytes = 1024;
  uint16_t young_shared_allowance_ = kYoungSharedKilobytes;
  // The same for those that are promoted, and a full collection.
  int32_t old_shared_allowance_ = 0;
  Block* young_ = nullptr;
  Handle* young_handles_ = nullptr;
  Handle* old_handles_ = nullptr;
  Term* old_start_ = nullptr;
  Term* old_top_ = nullptr;
  Term* old_end_ = nullptr;
};

}  // namespace clause
