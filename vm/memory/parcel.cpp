// vm/memory/parcel.cpp: measures and copies terms, into heaps and out of them.
#include "vm/memory/parcel.h"

#include <algorithm>
#include <cstdlib>
#include <new>
#include <vector>

#include "vm/memory/literals.h"
#include "vm/memory/long_walk.h"
#include "vm/memory/memory_limit.h"
#include "vm/memory/shared_parts.h"
#include "vm/support/address_space.h"

namespace clause {
namespace {

bool is_handle(Term header) { return header.header_kind() == Kind::handle || header.header_kind() == Kind::resource; }
bool holds_terms(Term header) { return header.header_kind() < Kind::heap_bits; }

bool needs_copy(Term term, Literals literals) {
  return !term.is_immediate() && (literals == Literals::copy || !is_literal(term) || !LiteralSharing::allows(term));
}

struct NoSharedParts {
  static Term* copy_of(Term /*part*/) { return nullptr; }
};

// Copies breadth first, with the copy itself as the queue. `on_handle` is given each new handle, already counted.
template <class OnHandle, class Parts = NoSharedParts>
Term copy_into(Term* destination, Term term, Literals literals, OnHandle on_handle, Parts&& parts = {}) {
  Term* end = destination;
  const auto copy_outermost = [&](Term original) {
    Term* start = end;
    if (original.is_cons()) {
      *end++ = original.head();
      *end++ = original.tail();
      return Term::cons(start);
    }
    const Term* words = original.words();
    const size_t size = words->header_size();
    for (size_t index = 0; index <= size; ++index) {
      *end++ = words[index];
      asm("");  // most objects are too short for memcpy to pay
    }
    return Term::object(start);
  };
  const Term root = copy_outermost(term);
  for (Term* word = destination; word < end; ++word) {
    if (!word->is_header()) {
      if (!needs_copy(*word, literals)) continue;
      Term* const known = parts.copy_of(*word);
      *word = known == nullptr || known->is_none() ? copy_outermost(*word) : *known;
      if (known != nullptr) *known = *word;
    } else if (is_handle(*word)) {
      auto& handle = *reinterpret_cast<Handle*>(word);
      if (word->header_kind() == Kind::handle) handle.detail = Handle::kSealed;
      handle.shared->retain();
      on_handle(handle);
      word += Handle::kWords - 1;
    } else if (!holds_terms(*word)) {
      word += word->header_size();
    }
  }
  return root;
}

// Copies the words of a packed term to room in a heap, adjusting the pointers among them. Handles are adopted but not
// counted again.
Term relocate(Heap& heap, Term* destination, std::span<const Term> source, Term root) {
  const auto start = reinterpret_cast<uint64_t>(source.data());
  const uint64_t distance = reinterpret_cast<uint64_t>(destination) - start;
  for (size_t index = 0; index < source.size(); ++index) {
    const Term word = source[index];
    if (!word.is_immediate() && word.bits() - start < source.size_bytes()) {
      destination[index] = Term::from_bits(word.bits() + distance);
      continue;
    }
    destination[index] = word;
    if (word.is_header() && (!holds_terms(word) || is_handle(word))) {
      std::copy_n(source.data() + index + 1, word.header_size(), destination + index + 1);
      if (is_handle(word)) heap.adopt(*reinterpret_cast<Handle*>(destination + index));
      index += word.header_size();
    }
  }
  return Term::from_bits(root.bits() + distance);
}

// A stack that needs no allocation for shallow terms.
class Pending {
public:
  void push(Term term) {
    if (count_ < kInline) {
      first_[count_++] = term;
    } else {
      more_.push_back(term);
    }
  }
  bool empty() const { return count_ == 0; }
  Term pop() {
    if (more_.empty()) return first_[--count_];
    const Term term = more_.back();
    more_.pop_back();
    return term;
  }

private:
  static constexpr size_t kInline = 64;
  Term first_[kInline];
  size_t count_ = 0;
  std::vector<Term> more_;
};

}  // namespace

size_t copied_size(Term term, Literals literals) {
  if (!needs_copy(term, literals)) return 0;
  const Term whole[] = {term};
  LongWalk walk(whole, LongWalk::Purpose::copy);
  Pending pending;
  for (;; term = pending.pop()) {
    if (term.is_cons()) {
      walk.count(2);
      if (needs_copy(term.tail(), literals)) pending.push(term.tail());
      if (needs_copy(term.head(), literals)) pending.push(term.head());
    } else {
      const Term* words = term.words();
      walk.count(words->header_size() + 1);
      const size_t term_count = holds_terms(*words) && !is_handle(*words) ? words->header_size() : 0;
      for (const Term element : std::span(words + 1, term_count)) {
        if (needs_copy(element, literals)) pending.push(element);
      }
    }
    if (pending.empty()) return walk.words();
  }
}

Term copy_term(Heap& heap, Term term, Literals literals) {
  if (!needs_copy(term, literals)) return term;
  Term* destination = heap.allocate(copied_size(term, literals));
  return copy_into(destination, term, literals, [&](Handle& handle) { heap.adopt(handle); });
}

Term copy_term(Heap& heap, Term term, SharedParts& parts) {
  if (term.is_immediate()) return term;
  Term* destination = heap.allocate(parts.words());
  return copy_into(destination, term, Literals::copy, [&](Handle& handle) { heap.adopt(handle); }, parts);
}

PackedTerm::PackedTerm(Term term, SharedParts& parts) : root_(term), words_(parts.words()) {
  if (words_ == 0) return;
  const auto chain = [&](Handle& handle) { handle.next = std::exchange(handles_, &handle); };
  root_ = copy_into(reinterpret_cast<Term*>(this + 1), term, Literals::copy, chain, parts);
}

PackedTerm::PackedTerm(Term term, size_t words, Literals literals) : root_(term), words_(words) {
  if (words == 0) return;
  root_ = copy_into(reinterpret_cast<Term*>(this + 1), term, literals,
                    [&](Handle& handle) { handle.next = std::exchange(handles_, &handle); });
}

PackedTerm::~PackedTerm() {
  for (Handle* handle = handles_; handle != nullptr; handle = handle->next) handle->shared->release();
}

Term PackedTerm::copy_to(Heap& heap) const {
  if (words_ == 0) return root_;
  Term* destination = heap.allocate(words_);  // first, since it may be refused
  for (Handle* handle = handles_; handle != nullptr; handle = handle->next) handle->shared->retain();
  return relocate(heap, destination, {reinterpret_cast<const Term*>(this + 1), words_}, root_);
}

Term PackedTerm::move_to(Heap& heap) {
  if (words_ == 0) return root_;
  Term* destination = heap.allocate(words_);
  handles_ = nullptr;
  return relocate(heap, destination, {reinterpret_cast<const Term*>(this + 1), words_}, root_);
}

Parcel::Parcel(Term term) : word_(term) {
  if (term.is_immediate()) return;
  const size_t words = copied_size(term, Literals::copy);
  claim_memory(words * sizeof(Term));
  void* memory = allocate_bytes(sizeof(PackedTerm) + words * sizeof(Term));
  word_ = Term::object(new (memory) PackedTerm(term, words, Literals::copy));
}

Parcel::~Parcel() {
  if (word_.is_immediate()) return;
  packed()->~PackedTerm();
  std::free(packed());
}

}  // namespace clause
