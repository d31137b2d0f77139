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

// A term followed by its words, in memory that the user provides: typically the end of a larger struct.
class PackedTerm {
public:
  // `words` is copied_size(term, literals), and that many words must follow this object.
  PackedTerm(Term term, size_t words, Literals literals);
  PackedTerm(Term term, SharedParts& parts);  // parts.words() must follow
  PackedTerm(const PackedTerm&) = delete;
  PackedTerm& operator=(const PackedTerm&) = delete;
  ~PackedTerm();

  Term term() const { return root_; }
  size_t words() const { return words_; }
  const Handle* handles() const { return handles_; }
  Term copy_to(Heap& heap) const;
  Term move_to(Heap& heap);  // cheaper; afterwards this may only be destroyed

private:
  Term root_;
  size_t words_;
  Handle* handles_ = nullptr;
};

// Owns a packed term, which shares no literal. An immediate needs no memory.
class Parcel {
public:
  Parcel() = default;  // holds none()
  explicit Parcel(Term term);
  Parcel(Parcel&& other) noexcept : word_(std::exchange(other.word_, Term::none())) {}
  Parcel& operator=(Parcel&& other) noexcept {
    std::swap(word_, other.word_);
    return *this;
  }
  ~Parcel();

  Term term() const { return word_.is_immediate() ? word_ : packed()->term(); }
  size_t words() const { return word_.is_immediate() ? 0 : packed()->words(); }
  Term copy_to(Heap& heap) const { return word_.is_immediate() ? word_ : packed()->copy_to(heap); }

private:
  PackedTerm* packed() const { return reinterpret_cast<PackedTerm*>(word_.words()); }
  Term word_ = Term::none();  // the immediate, or a PackedTerm tagged as an object
};

}  // namespace clause
