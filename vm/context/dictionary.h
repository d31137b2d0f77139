// vm/context/dictionary.h: the process dictionary, a hash table of terms on the process's heap. vm/data implements it.
//
// Threads: the one that is running the process.
#pragma once

#include <span>

#include "vm/term/term.h"

namespace clause {

class Heap;
class RootVisitor;

class Dictionary {
public:
  // All three are terms, so that the collector can take the whole array as roots.
  struct Entry {
    Term key = Term::none();
    Term value = Term::none();
    Term hash = Term::none();
  };

  Dictionary() = default;
  Dictionary(const Dictionary&) = delete;
  Dictionary& operator=(const Dictionary&) = delete;
  ~Dictionary() { delete[] entries_; }

  // Each gives the value that the key had, or none().
  Term get(Term key) const;
  Term put(Term key, Term value);
  Term erase(Term key);
  void clear();

  // Those that are not in use have none() as their key.
  std::span<const Entry> slots() const { return {entries_, capacity_}; }
  Term to_list(Heap& heap) const;
  void visit_roots(RootVisitor& visitor);

  // For native code, which looks for a key in its first slot: entries[first_slot_hash(key) * capacity >> 32].
  static uint32_t first_slot_hash(Term key);
  static constexpr size_t entries_offset() { return offsetof(Dictionary, entries_); }
  static constexpr size_t capacity_offset() { return offsetof(Dictionary, capacity_); }

private:
  Entry& probe(Term key, Term hash) const;
  void resize(uint32_t capacity);

  Entry* entries_ = nullptr;
  uint32_t size_ = 0;
  uint32_t capacity_ = 0;
};

}  // namespace clause
