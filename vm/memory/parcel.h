// vm/memory/parcel.h: terms outside any heap: messages on their way, table rows, exit reasons.
//
// A copy keeps the sharing between subterms only if it is given SharedParts. Large binaries and resources are counted,
// not copied. Threads: any number may read or copy_to() one packed term; anything else needs the only access.
#pragma once

#include <utility>

#include "vm/memory/heap.h"

namespace clause {

class SharedParts;

// Only a copy that is bound for a process's signal queue or heap may share literals, since those are the places that
// are searched before a literal is freed.
enum class Literals : uint8_t { copy, share };

// The words that a copy takes.
size_t copied_size(Term term, Literals literals);

// Copies a term from any heap, packed term or literal.
Term copy_term(Heap& heap, Term term, Literals literals = Literals::copy);
Term copy_term(Heap& heap, Term term, SharedParts& parts);  // shares no literal

// The words of one copy, which lie together and start with those of its root.
struct CopiedWords {
  Term root = Term::none();
  size_t count = 0;
  Handle* handles = nullptr;  // all that are among them

  Term* start() const { return reinterpret_cast<Term*>(root.bits() & ~Term::kTagMask); }
};

// Which of a copy's words point to others of them.
using PointerPlaces = std::span<const uint16_t>;

// Many messages and rows are a tuple of a few immediates, whose words can be copied as they are, with no walk.
[[gnu::always_inline]] inline bool is_short_flat_tuple(Term term) {
  constexpr size_t kMostElements = 16;
  if (!term.is_tuple() || Tuple(term).arity() > kMostElements) return false;
  for (const Term element : Tuple(term).elements()) {
    if (!element.is_immediate()) return false;
  }
  return true;
}

// The first step of packing a term, which finds its size. The thread may copy no other term until the second step.
class StagedTerm {
public:
  [[gnu::always_inline]] StagedTerm(Term term, Literals literals) : literals_(literals) {
    if (is_short_flat_tuple(term)) {
      copy_ = {term, 1 + Tuple(term).arity()};
    } else {
      stage(term);
    }
  }

  size_t words() const { return copy_.count; }
  PointerPlaces pointer_places() const { return places_; }  // unless it has 2^16 words or more

private:
  friend class PackedTerm;
  friend class PackedObject;
  friend Term copy_term(Heap& heap, Term term, Literals literals);

  void stage(Term term);
  // The handles of the result hold no counts yet.
  inline void place(Term* destination, CopiedWords& result) const;

  CopiedWords copy_;
  PointerPlaces places_;
  Literals literals_;
  bool is_staged_ = true;  // or else only measured
};

// A term and its words, in memory that the user provides: typically the end of a larger struct.
class PackedTerm {
public:
  // staged.words() must follow this object, or lie at `words`.
  explicit PackedTerm(const StagedTerm& staged) : PackedTerm(staged, reinterpret_cast<Term*>(this + 1)) {}
  PackedTerm(const StagedTerm& staged, Term* words);
  PackedTerm(Term term, SharedParts& parts);  // parts.words() must follow
  PackedTerm(const PackedTerm&) = delete;
  PackedTerm& operator=(const PackedTerm&) = delete;
  ~PackedTerm() { release_all(copy_.handles); }

  Term term() const { return copy_.root; }
  size_t words() const { return copy_.count; }
  Term* first_word() const { return copy_.start(); }
  const Handle* handles() const { return copy_.handles; }
  Term copy_to(Heap& heap) const;
  // These are cheaper, and afterwards this may only be destroyed. The second is for words that lie in a fragment.
  Term move_to(Heap& heap, PointerPlaces places);
  Term move_fragment_to(Heap& heap);

private:
  CopiedWords copy_;
};

// The same for an object that shares no literal, in less room. A copy starts with its root, so that need not be kept.
// Most are short and have no handles, and one word then says both how long they are and where their pointers lie.
class PackedObject {
public:
  // How many words must follow this object.
  static size_t words_for(const StagedTerm& staged) { return staged.words() + (is_short(staged) ? 0 : 1); }

  explicit PackedObject(const StagedTerm& staged);
  PackedObject(const PackedObject&) = delete;
  PackedObject& operator=(const PackedObject&) = delete;
  ~PackedObject() { release_all(handles()); }

  Term term() const { return Term::object(first_word()); }
  size_t words() const { return short_count_ != 0 ? short_count_ : detail_ + 1; }
  Handle* handles() const { return short_count_ != 0 ? nullptr : first_word()[detail_].as_pointer<Handle>(); }
  Term copy_to(Heap& heap) const;

private:
  static constexpr size_t kMostShortWords = 56;

  static bool is_short(const StagedTerm& staged) {
    return staged.words() <= kMostShortWords && staged.copy_.handles == nullptr;
  }
  const Term* first_word() const { return reinterpret_cast<const Term*>(this + 1); }

  uint64_t short_count_ : 64 - kMostShortWords;  // zero unless it is short
  // If it is short, a bit for each word that is a pointer. Else the count of words, after which one leads to the
  // handles.
  uint64_t detail_ : kMostShortWords;
};

// Owns a packed term, which shares no literal. An immediate needs no memory.
class Parcel {
public:
  Parcel() = default;  // holds none()
  explicit Parcel(Term term) : word_(term) {
    if (!term.is_immediate()) pack(term);
  }
  Parcel(Parcel&& other) noexcept : word_(std::exchange(other.word_, Term::none())) {}
  Parcel& operator=(Parcel&& other) noexcept {
    std::swap(word_, other.word_);
    return *this;
  }
  ~Parcel() {
    if (!word_.is_immediate()) destroy();
  }

  Term term() const { return word_.is_immediate() ? word_ : packed()->term(); }
  size_t words() const { return word_.is_immediate() ? 0 : packed()->words(); }
  Term copy_to(Heap& heap) const { return word_.is_immediate() ? word_ : packed()->copy_to(heap); }

private:
  void pack(Term term);
  void destroy();
  PackedTerm* packed() const { return reinterpret_cast<PackedTerm*>(word_.words()); }
  Term word_ = Term::none();  // the immediate, or a PackedTerm tagged as an object
};

}  // namespace clause
