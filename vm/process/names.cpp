// vm/process/names.cpp: an array with one entry for each atom.
//
// Threads: any.
#include "vm/process/names.h"

#include <atomic>

#include "vm/support/sparse_array.h"
#include "vm/term/atom_limit.h"
#include "vm/term/atoms.h"

namespace clause {
namespace {

constexpr uint64_t kFree = 0;

std::atomic<uint64_t>& holder_of(uint32_t atom_index) {
  static auto* const holders = sparse_array<std::atomic<uint64_t>>(atom_limit() + kSpareAtoms);
  return holders[atom_index];
}

}  // namespace

Term find_name(Term name) {
  const uint64_t holder = holder_of(name.atom_index()).load(std::memory_order_acquire);
  return holder == kFree ? Term::none() : Term::from_bits(holder);
}

bool claim_name(Term name, Term holder) {
  uint64_t expected = kFree;
  return holder_of(name.atom_index()).compare_exchange_strong(expected, holder.bits());
}

void release_name(Term name) { holder_of(name.atom_index()).store(kFree); }

std::vector<Term> registered_names() {
  std::vector<Term> names;
  const size_t count = atom_count();
  for (uint32_t index = 0; index < count; ++index) {
    if (holder_of(index).load(std::memory_order_relaxed) != kFree) names.push_back(Term::atom(index));
  }
  return names;
}

}  // namespace clause
