// vm/term/atoms.cpp: interns atoms.
//
// Everything here is initialised as a constant, because "name"_atom interns before main().
#include "vm/term/atoms.h"

#define XXH_INLINE_ALL  // most names are so short that the calls would cost more than the hashing
#include <xxhash.h>

#include <algorithm>
#include <cstring>
#include <mutex>
#include <utility>

#include "vm/support/address_space.h"
#include "vm/support/insert_only_index.h"
#include "vm/support/machine_resources.h"
#include "vm/term/atom_limit.h"

namespace clause {

constinit AtomEntry* atom_entries = nullptr;

namespace {

constinit size_t chosen_limit = kMaxAtoms;
constexpr size_t kTextChunkBytes = size_t{64} * 1024;
constexpr size_t kIndexBytesPerAtom = 32;  // at most, with the tables that were outgrown
constexpr size_t kAlwaysAffordableBytes = size_t{4} << 20;

constinit std::mutex insertion_mutex;
constinit InsertOnlyIndex<uint32_t> index_by_text;  // holds an atom's index plus one
constinit std::atomic<uint32_t> count{0};
constinit std::atomic<size_t> used_bytes{0};
constinit char* free_text = nullptr;
constinit size_t free_text_bytes = 0;

uint32_t hash_of(std::string_view text) { return static_cast<uint32_t>(XXH3_64bits(text.data(), text.size())); }

Term find(std::string_view text, uint32_t hash) {
  const uint32_t found = index_by_text.find(hash, [&](uint32_t candidate) {
    const AtomEntry& entry = atom_entries[candidate - 1];
    return entry.hash == hash && std::string_view(entry.text, entry.size) == text;
  });
  return found == 0 ? Term::none() : Term::atom(found - 1);
}

const char* store_text(std::string_view text) {
  if (free_text_bytes <= text.size() + 1) {  // so that free_text stays inside its chunk
    // Each chunk starts by pointing into the last, for leak checkers, which do not look in the table's mapping.
    auto* chunk = static_cast<char**>(allocate_bytes(kTextChunkBytes));
    *chunk = std::exchange(free_text, reinterpret_cast<char*>(chunk + 1));
    free_text_bytes = kTextChunkBytes - sizeof *chunk;
  }
  char* stored = free_text;
  *std::copy(text.begin(), text.end(), stored) = '\0';
  free_text += text.size() + 1;
  free_text_bytes -= text.size() + 1;
  return stored;
}

Term add(std::string_view text, uint32_t hash) {
  const uint32_t index = count.load(std::memory_order_relaxed);
  if (index == atom_limit() + kSpareAtoms) return Term::none();
  uint64_t prefix = 0;
  for (size_t position = 0; position < std::min(text.size(), sizeof prefix); ++position) {
    prefix |= uint64_t{static_cast<uint8_t>(text[position])} << (56 - 8 * position);
  }
  atom_entries[index] = {prefix, store_text(text), static_cast<uint32_t>(text.size()), hash};
  index_by_text.insert(index + 1, [](uint32_t value) { return atom_entries[value - 1].hash; });
  used_bytes.fetch_add(sizeof(AtomEntry) + text.size() + kIndexBytesPerAtom, std::memory_order_relaxed);
  count.store(index + 1, std::memory_order_release);
  return Term::atom(index);
}

}  // namespace

size_t atom_limit() { return std::min(affordable_count(kMaxAtoms, sizeof(AtomEntry), 2), chosen_limit); }

void lower_atom_limit(size_t limit) { chosen_limit = limit; }

Term find_atom(std::string_view text) { return find(text, hash_of(text)); }

Term intern(std::string_view text) {
  const uint32_t hash = hash_of(text);
  if (const Term found = find(text, hash); !found.is_none()) return found;
  const std::lock_guard lock(insertion_mutex);
  if (atom_entries == nullptr) {
    atom_entries = static_cast<AtomEntry*>(reserve_address_space((atom_limit() + kSpareAtoms) * sizeof(AtomEntry)));
    add("false", hash_of("false"));  // Term::boolean() relies on these two indexes
    add("true", hash_of("true"));
  }
  const Term found = find(text, hash);
  return found.is_none() ? add(text, hash) : found;
}

// Atoms are never freed, so they must leave room for everything else.
Term intern_within_limit(std::string_view text) {
  if (const Term known = find_atom(text); !known.is_none()) return known;
  const size_t bytes = atom_bytes();
  const bool has_room = atom_count() < atom_limit() && (bytes < kAlwaysAffordableBytes || bytes < memory_limit() / 3);
  return has_room ? intern(text) : Term::none();
}

size_t atom_bytes() { return used_bytes.load(std::memory_order_relaxed); }

size_t atom_count() { return count.load(std::memory_order_acquire); }

}  // namespace clause
