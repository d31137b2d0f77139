// vm/data/dictionary.cpp: linear probing, with the gap closed at each removal.
//
// Threads: the one that is running the process.
#include "vm/context/dictionary.h"

#include <memory>
#include <utility>

#include "vm/data/compare.h"
#include "vm/data/hash.h"
#include "vm/memory/heap.h"
#include "vm/memory/root_visitor.h"

namespace clause {
namespace {

constexpr uint32_t kFirstCapacity = 4;

Term hash_of(Term key) { return Term::small(Dictionary::first_slot_hash(key)); }
size_t first_slot(Term hash, uint32_t capacity) { return static_cast<uint64_t>(hash.as_small()) * capacity >> 32; }

}  // namespace

// Programs use small integers as the indexes of an array. Fibonacci hashing gives those hardly any collisions.
uint32_t Dictionary::first_slot_hash(Term key) {
  constexpr uint64_t kGoldenRatio = 0x9e3779b97f4a7c15;
  return static_cast<uint32_t>(
      (key.is_small() ? static_cast<uint64_t>(key.as_small()) * kGoldenRatio : hash_term(key)) >> 32);
}

void Dictionary::clear() {
  delete[] std::exchange(entries_, nullptr);
  size_ = capacity_ = 0;
}

Dictionary::Entry& Dictionary::probe(Term key, Term hash) const {
  for (size_t index = first_slot(hash, capacity_);; index = (index + 1) & (capacity_ - 1)) {
    Entry& entry = entries_[index];
    if (entry.key.same_word(key) || entry.key.is_none()) return entry;
    if (entry.hash.same_word(hash) && same(entry.key, key)) return entry;
  }
}

[[gnu::flatten]] Term Dictionary::get(Term key) const {
  return size_ == 0 ? Term::none() : probe(key, hash_of(key)).value;
}

[[gnu::flatten]] Term Dictionary::put(Term key, Term value) {
  if (capacity_ == 0) resize(kFirstCapacity);
  const Term hash = hash_of(key);
  Entry& entry = probe(key, hash);
  if (!entry.key.is_none()) return std::exchange(entry.value, value);
  entry = {key, value, hash};
  if (++size_ > capacity_ / 2) resize(capacity_ * 2);
  return Term::none();
}

Term Dictionary::erase(Term key) {
  if (size_ == 0) return Term::none();
  const Entry& entry = probe(key, hash_of(key));
  const Term value = entry.value;
  if (value.is_none()) return value;
  const size_t mask = capacity_ - 1;
  auto hole = static_cast<size_t>(&entry - entries_);
  for (size_t next = (hole + 1) & mask; !entries_[next].key.is_none(); next = (next + 1) & mask) {
    if (((next - first_slot(entries_[next].hash, capacity_)) & mask) < ((next - hole) & mask)) continue;
    entries_[std::exchange(hole, next)] = entries_[next];
  }
  entries_[hole] = {};
  if (--size_ < capacity_ / 16 && capacity_ > 16 * kFirstCapacity) resize(capacity_ / 4);
  return value;
}

[[gnu::noinline]] void Dictionary::resize(uint32_t capacity) {
  const std::unique_ptr<Entry[]> old(std::exchange(entries_, new Entry[capacity]));
  for (const Entry& entry : std::span(old.get(), std::exchange(capacity_, capacity))) {
    if (!entry.key.is_none()) probe(entry.key, entry.hash) = entry;
  }
}

Term Dictionary::to_list(Heap& heap) const {
  Term list = Term::nil();
  for (const Entry& entry : slots()) {
    if (!entry.key.is_none()) list = heap.cons(heap.tuple(entry.key, entry.value), list);
  }
  return list;
}

void Dictionary::visit_roots(RootVisitor& visitor) {
  if (size_ != 0) visitor.visit({reinterpret_cast<Term*>(entries_), capacity_ * (sizeof(Entry) / sizeof(Term))});
}

}  // namespace clause
