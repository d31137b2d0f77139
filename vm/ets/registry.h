// vm/ets/registry.h: which tables exist, their names, and what ties them to processes: owners, heirs and fixations.
//
// Threads: any scheduler. One mutex guards it all, but finding a table by name takes no lock. That mutex may be taken
// while a table's shards are locked, never the other way round.
#pragma once

#include <atomic>
#include <map>
#include <vector>

#include "vm/memory/parcel.h"
#include "vm/term/atom_limit.h"

namespace clause::ets {

class Garbage;
class Table;

// The data is copied first, since that may be refused, and nothing that changes the registry may stop halfway.
struct Heir {
  Term pid = Term::none();
  Parcel data;  // without data the heir gets no message
};

// Named tables, by the index of the name's atom. Pages are added as needed and never removed.
inline constexpr size_t kNamesInPage = 1024;
inline constinit std::atomic<std::atomic<Table*>*> pages_of_names[(kMaxAtoms + kSpareAtoms) / kNamesInPage];

// The table stays in memory until the scheduler's next safe point.
inline Table* find_named_table(Term name) {
  const std::atomic<Table*>* page = pages_of_names[name.atom_index() / kNamesInPage];
  return page ? page[name.atom_index() % kNamesInPage].load() : nullptr;
}

// Takes over the creator's count on the table, unless it gives false because the name is taken.
bool add_table(Table& table, Heir heir);

// These need every shard locked for writing.
void delete_table(Table& table, Garbage& garbage);
bool rename_table(Table& table, Term name);                  // false if the name is taken
bool give_table_away(Table& table, Term pid, Term message);  // false if the process is gone
void set_heir(Table& table, Heir heir);

Term heir_of(const Table& table);  // a pid, or none()

// Traversals are safe without this (index.h), so a fixation only changes what ets:next/2 and ets:slot/2 accept.
void set_fixed(Table& table, Term pid, bool fixed);

struct Fixation {
  int64_t since = 0;                   // monotonic time
  std::map<uint64_t, size_t> holders;  // counts, by the bits of pids
};
Fixation fixation_of(const Table& table);

// The names of the named tables and the references of the rest, oldest first.
Term list_tables(Heap& heap);
size_t table_count();

// They stay in memory until the scheduler's next safe point.
std::vector<Table*> tables_owned_by(Term pid);

}  // namespace clause::ets
