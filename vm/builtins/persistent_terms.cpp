// vm/builtins/persistent_terms.cpp: persistent_term. Values are literals, so reading one copies nothing.
//
// Threads: any scheduler. Readers take no lock; writers take one mutex. An entry or a table of slots that a writer has
// replaced is freed once every scheduler has passed a safe point, and a value once no heap points to it.
#include <algorithm>
#include <memory>
#include <mutex>
#include <vector>

#include "vm/collector/literal_retirement.h"
#include "vm/context/builtin.h"
#include "vm/data/compare.h"
#include "vm/data/hash.h"
#include "vm/data/integers.h"
#include "vm/data/lists.h"
#include "vm/data/maps.h"
#include "vm/memory/literals.h"
#include "vm/memory/memory_limit.h"
#include "vm/memory/parcel.h"
#include "vm/memory/shared_parts.h"
#include "vm/scheduler/epochs.h"
#include "vm/support/machine_resources.h"

namespace clause {
namespace {

// An erased entry keeps its slot, with none() for a value, until the slots are next rebuilt.
struct Entry {
  const uint64_t hash;
  const Parcel key;
  std::atomic<Term> value{Term::none()};
  size_t bytes = 0;
};

// Open addressing; never more than half full.
using Slots = std::vector<std::atomic<Entry*>>;

constexpr size_t kBytesPerEntry = 2 * sizeof(Entry) + 8 * sizeof(Slots::value_type);  // with the headers of its blocks
constexpr size_t kAlwaysAffordableBytes = size_t{4} << 20;

std::atomic<Slots*> current_slots{nullptr};
std::mutex writer;
size_t used_slots = 0;
size_t live_entries = 0;
size_t live_bytes = 0;

// The key's slot, or the empty one where it would go.
std::atomic<Entry*>& probe(Slots& slots, uint64_t hash, Term key, Entry*& entry) {
  for (size_t position = hash;; ++position) {
    std::atomic<Entry*>& slot = slots[position & (slots.size() - 1)];
    entry = slot.load(std::memory_order_acquire);
    if (!entry || (entry->hash == hash && same(entry->key.term(), key))) return slot;
  }
}

Entry* find_entry(Term key) {
  Entry* entry = nullptr;
  if (Slots* slots = current_slots.load(std::memory_order_acquire)) probe(*slots, hash_term(key), key, entry);
  return entry;
}

std::vector<Entry*> all_entries() {
  std::vector<Entry*> entries;
  if (const Slots* slots = current_slots) {
    for (Entry* entry : *slots) {
      if (entry) entries.push_back(entry);
    }
  }
  return entries;
}

void place(Slots& slots, Entry* entry) {
  Entry* occupant = nullptr;
  probe(slots, entry->hash, entry->key.term(), occupant).store(entry, std::memory_order_release);
  ++used_slots;
}

void rebuild() {
  auto* slots = new Slots(std::bit_ceil(4 * (live_entries + 8)));
  std::vector<Entry*> erased;
  used_slots = 0;
  for (Entry* entry : all_entries()) {
    if (entry->value.load().is_none()) {
      erased.push_back(entry);
    } else {
      place(*slots, entry);
    }
  }
  retire([old = current_slots.exchange(slots), erased = std::move(erased)] {
    for (const Entry* entry : erased) delete entry;
    delete old;
  });
}

Entry& add_entry(Term key) {
  if (!current_slots || 2 * (used_slots + 1) > current_slots.load()->size()) rebuild();
  auto* entry = new Entry{hash_term(key), Parcel(key)};
  place(*current_slots, entry);
  return *entry;
}

size_t bytes_of(const SharedParts& parts) { return parts.words() * sizeof(Term) + parts.binary_bytes(); }

// No kill would free these, so they must leave room for everything else. Libraries keep their settings here, so each
// process that is refused leaves a little room for the others.
bool is_affordable(Term pid, size_t bytes) {
  static Term last_refused = Term::none();
  static size_t spare_bytes = 0;
  if (bytes < kAlwaysAffordableBytes) return true;
  const size_t most = std::min<size_t>(memory_limit(), literal_range.size) / 2;
  const size_t spare = pid.same_word(last_refused) ? 0 : spare_bytes;
  // Once they are a large part of what is in use, they may not take the last of the memory either.
  const size_t growth = bytes - std::min(bytes, live_bytes);
  const bool is_minor = bytes < most / 4 || growth == 0;
  if (bytes < most + spare && (is_minor || has_room_for(growth + most / 4 - spare))) return true;
  if (!std::exchange(last_refused, pid).same_word(pid)) spare_bytes += (most / 8 - spare_bytes) / 8;
  return false;
}

// The value is a literal, an immediate or none(). The bytes are those of the whole entry.
void assign(Context& context, Entry& entry, Term value, size_t bytes) {
  context.charge(bytes / 64);
  const Term old = entry.value.exchange(value);
  live_bytes += bytes - std::exchange(entry.bytes, bytes);
  live_entries += old.is_none();
  live_entries -= value.is_none();
  if (!old.is_immediate()) retire_literal(old);
}

template <bool MayReplace>
Result put(Context& context, Term key, Term value) {
  const std::lock_guard lock(writer);
  Entry* entry = find_entry(key);
  const Term old = entry ? entry->value.load() : Term::none();
  if (same(old, value)) return "ok"_atom;
  if (!MayReplace && !old.is_none()) return badarg();
  SharedParts parts(value);
  const size_t bytes = kBytesPerEntry + bytes_of(SharedParts(key)) + bytes_of(parts);
  if (!is_affordable(context.id, live_bytes - (entry ? entry->bytes : 0) + bytes)) return system_limit();
  if (!entry) entry = &add_entry(key);
  assign(context, *entry, make_literal(value, parts), bytes);
  return "ok"_atom;
}

Result erase(Context& context, Term key) {
  const std::lock_guard lock(writer);
  Entry* entry = find_entry(key);
  if (!entry || entry->value.load().is_none()) return Term::boolean(false);
  assign(context, *entry, Term::none(), 0);
  if (used_slots > 4 * (live_entries + 8)) rebuild();
  return Term::boolean(true);
}

// The fallback is none() if there is none.
Result get_or(Context& /*context*/, Term key, Term fallback) {
  const Entry* entry = find_entry(key);
  const Term value = entry ? entry->value.load(std::memory_order_acquire) : Term::none();
  if (!value.is_none()) return value;
  return fallback.is_none() ? badarg() : fallback;
}

Result get(Context& context, Term key) { return get_or(context, key, Term::none()); }

Result get_all(Context& context) {
  const std::lock_guard lock(writer);
  ListBuilder pairs(context.heap);
  for (const Entry* entry : all_entries()) {
    const Term value = entry->value;
    if (!value.is_none()) pairs.push(context.heap.tuple(entry->key.copy_to(context.heap), value));
  }
  context.charge(used_slots);
  return pairs.finish();
}

Result info(Context& context) {
  const std::lock_guard lock(writer);
  Heap& heap = context.heap;
  return make_map(heap, "count"_atom, make_unsigned(heap, live_entries), "memory"_atom,
                  make_unsigned(heap, live_bytes));
}

constexpr Builtin kBuiltins[] = {
    builtin<put<true>>("persistent_term", "put"),
    builtin<put<false>>("persistent_term", "put_new"),
    builtin<erase>("persistent_term", "erase"),
    builtin<get_all>("persistent_term", "get"),
    builtin<get>("persistent_term", "get", Effects::local),
    builtin<get_or>("persistent_term", "get", Effects::local),
    builtin<info>("persistent_term", "info"),
};
const BuiltinTable table(kBuiltins);

}  // namespace
}  // namespace clause
