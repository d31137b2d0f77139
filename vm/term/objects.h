// vm/term/objects.h: the layouts of heap objects, which the collector, the JIT and the builtins all rely on.
//
// Every word of an object whose kind precedes Kind::heap_bits is a term or an aligned pointer, so it can be copied
// and scanned without knowing more. An object never changes once other code has seen it, and so never points to a
// younger one; the exceptions (a match context's start, an appended slice's end) hold no pointers.
//
// Kinds without a struct here:
//   hash_map    header, size (small), then terms and map_node objects, as maps.h says
//   map_node    header, then terms
//   record      header, then terms, as record_layout.h says
//   external_*  header, node (atom), then smalls, as external_identities.h says
//   floating    header, the double's bits
#pragma once

#include <atomic>
#include <span>

#include "vm/term/term.h"

namespace clause {

inline constexpr size_t kMaxTupleArity = (1 << 24) - 1;

class Tuple {
public:
  static bool accepts(Term term) { return term.is_tuple(); }
  explicit Tuple(Term term) : words_(term.words()) { assert(term.is_tuple()); }
  size_t arity() const { return words_->header_size(); }
  Term operator[](size_t index) const { return words_[index + 1]; }  // from zero
  std::span<Term> elements() const { return {words_ + 1, arity()}; }
  Term term() const { return Term::object(words_); }

private:
  Term* words_;
};

// A map of at most kMaxSize keys. Maps with the same keys often share the tuple.
struct FlatMap {
  static constexpr size_t kMaxSize = 32;
  Term header;
  Term keys;  // a tuple, in the order of map keys
  size_t size() const { return header.header_size() - 1; }
  Term* values() { return &keys + 1; }
};

// An integer that is not small. The header's size counts the limbs (least significant first, the last not zero); its
// extra byte is 1 if the integer is negative.
struct Big {
  Term header;
  bool negative() const { return header.header_extra() != 0; }
  size_t size() const { return header.header_size(); }
  uint64_t* limbs() { return reinterpret_cast<uint64_t*>(this + 1); }
};

struct Callable;

// The header's extra byte is the arity. `target` is a Lambda or, for `fun M:F/A`, an Export (callable.h).
struct Fun {
  Term header;
  const Callable* target;
  uint32_t arity() const { return header.header_extra(); }
  std::span<Term> environment() { return {reinterpret_cast<Term*>(this + 1), header.header_size() - 1}; }
};

// Something outside the heaps that terms of any process may point to. Any thread may drop the last count.
class Shared {
public:
  Shared() = default;
  Shared(const Shared&) = delete;
  Shared& operator=(const Shared&) = delete;

  void retain() { count_.fetch_add(1, std::memory_order_relaxed); }
  void release() {
    if (count_.fetch_sub(1, std::memory_order_acq_rel) == 1) destroy();
  }
  // For a table that holds no count of its own: fails if the last count has already gone.
  bool try_retain() {
    size_t seen = count();
    while (seen != 0 && !count_.compare_exchange_weak(seen, seen + 1, std::memory_order_relaxed)) {
    }
    return seen != 0;
  }
  size_t count() const { return count_.load(std::memory_order_relaxed); }

  // The memory that this keeps alive, which makes a collection come sooner.
  size_t weight = 0;

protected:
  virtual ~Shared() = default;
  virtual void destroy() { delete this; }

private:
  std::atomic<size_t> count_{1};  // the creator's
};

// An object of kind handle or resource: one count on something shared. Each heap chains its own, to release the dead.
struct Handle {
  static constexpr size_t kWords = 4;
  Term header;
  Shared* shared;
  Handle* next;
  // A resource's reference number. For a handle, the bit (a small) at which this heap alone may append to the buffer,
  // or kSealed; a copy to another heap is always sealed.
  Term detail;
  static constexpr Term kSealed = Term::small(-1);
};

// A reference of this node. A resource (a table, a compiled pattern) is one too, with its number in Handle::detail.
struct Reference {
  static constexpr size_t kWords = 3;
  Term header;
  Term number;  // a small, unique in this VM; references compare by it
  Term owner;   // the pid that this can be an alias of, or []
};

inline Term reference_number(Term local_reference) {
  return local_reference.kind() == Kind::resource ? local_reference.as<Handle>().detail
                                                  : local_reference.as<Reference>().number;
}

// A short bitstring, held in the heap.
struct HeapBits {
  static constexpr size_t kMaxBytes = 64;
  Term header;
  Term size;  // in bits, a small
  uint8_t* data() { return reinterpret_cast<uint8_t*>(this + 1); }
  static constexpr size_t words_for(size_t bits) { return 2 + (bits + 63) / 64; }
};

// Bits [start, end) of a shared buffer. A match context has the same layout and is a bitstring too, but its start
// moves, and its owner may be a HeapBits, whose address the collector keeps `data` in step with.
//
// Eight bytes may be read from any byte of any bitstring: buffers and heap blocks are padded.
struct Slice {
  static constexpr size_t kWords = 5;
  Term header;
  Term end;       // a small
  Term start;     // a small
  uint8_t* data;  // the start of the buffer's bytes, aligned to 8
  Term owner;     // the handle
};

// The bytes behind slices. They never move, and never change below a slice's end.
class Buffer final : public Shared {
public:
  static Buffer* create(size_t capacity);  // uninitialised bytes; the caller holds the one count
  uint8_t* data() { return reinterpret_cast<uint8_t*>(this + 1); }
  size_t capacity() const { return weight; }

private:
  void destroy() override;
};

// Any bitstring's content. Valid until the next collection.
struct BitView {
  const uint8_t* data;
  size_t start;  // in bits
  size_t size;   // in bits

  static BitView of(Term bitstring) {
    if (bitstring.kind() == Kind::heap_bits) {
      auto& bits = bitstring.as<HeapBits>();
      return {bits.data(), 0, static_cast<size_t>(bits.size.as_small())};
    }
    const auto& slice = bitstring.as<Slice>();
    return {slice.data, static_cast<size_t>(slice.start.as_small()),
            static_cast<size_t>(slice.end.as_small() - slice.start.as_small())};
  }
};

inline bool is_binary(Term term) { return term.is_bitstring() && BitView::of(term).size % 8 == 0; }

}  // namespace clause
