// vm/ets/registry.cpp: which tables exist, their names, and what ties them to processes.
//
// Threads: see registry.h.
#include "vm/ets/registry.h"

#include <map>
#include <mutex>
#include <set>

#include "vm/context/process_hooks.h"
#include "vm/data/lists.h"
#include "vm/ets/access.h"
#include "vm/process/inbox.h"
#include "vm/process/messages.h"
#include "vm/scheduler/clock.h"
#include "vm/scheduler/epochs.h"

namespace clause::ets {
namespace {

// Tables are known by their reference numbers, which also orders them by age.
using TableNumber = int64_t;
TableNumber number_of(const Table& table) { return table.number().as_small(); }

struct Entry {
  Table* table;  // counted
  Heir heir;
  Fixation fixation;
};

using Ties = std::set<std::pair<uint64_t, TableNumber>>;  // by pid

struct Registry {
  std::mutex mutex;
  std::map<TableNumber, Entry> entries;
  Ties owned;
  Ties fixed;
};

// Never destroyed: schedulers may still be running when the program exits.
Registry& registry() {
  static auto* const instance = new Registry;
  return *instance;
}

void process_exited(Context& context, Term reason);
const ExitHook exit_hook(process_exited);

// The functions from here to first_tied_to() need the mutex.

Entry* entry_of(TableNumber number) {
  const auto found = registry().entries.find(number);
  return found == registry().entries.end() ? nullptr : &found->second;
}

std::atomic<Table*>& name_slot(Term name) {
  auto& page = pages_of_names[name.atom_index() / kNamesInPage];
  if (!page) page = new std::atomic<Table*>[kNamesInPage];
  return page.load()[name.atom_index() % kNamesInPage];
}

Heir if_alive(Heir heir) { return !heir.pid.is_none() && is_alive(heir.pid) ? std::move(heir) : Heir{}; }

// If the new owner exits from here on, its hook waits for the mutex and then finds the table.
bool transfer(Table& table, Term pid, Term data) {
  if (!exit_hook.arm(pid)) return false;
  const Term previous = table.owner;
  Signal* message = nullptr;  // made first, since that may be refused
  if (!data.is_none()) {
    Heap scratch;
    message = Signal::message(scratch.tuple("ETS-TRANSFER"_atom, table.identifier(scratch), previous, data));
  }
  table.owner = pid;
  registry().owned.erase({previous.bits(), number_of(table)});
  registry().owned.insert({pid.bits(), number_of(table)});
  if (message != nullptr) post(pid, message);
  return true;
}

void drop_fixation(Entry& entry, Term pid) {
  entry.fixation.holders.erase(pid.bits());
  registry().fixed.erase({pid.bits(), number_of(*entry.table)});
  if (entry.fixation.holders.empty()) entry.table->fixed_at = 0;
}

Entry* first_tied_to(const Ties& ties, Term pid) {
  const auto found = ties.lower_bound({pid.bits(), 0});
  return found != ties.end() && found->first == pid.bits() ? entry_of(found->second) : nullptr;
}

bool pass_to_heir(Table& table) {
  const std::lock_guard lock(registry().mutex);
  const Entry& entry = *entry_of(number_of(table));
  return !entry.heir.pid.is_none() && transfer(table, entry.heir.pid, entry.heir.data.term());
}

void process_exited(Context& context, Term /*reason*/) {
  Garbage garbage;  // one for all the tables, as many small ones are as much work as a large one
  std::unique_lock lock(registry().mutex);
  while (Entry* entry = first_tied_to(registry().fixed, context.id)) drop_fixation(*entry, context.id);
  while (const Entry* entry = first_tied_to(registry().owned, context.id)) {
    Table& table = *entry->table;
    lock.unlock();
    {
      Access access(context, table, Mode::dispose);
      if (access.lock_all() && !pass_to_heir(table)) delete_table(table, garbage);
    }
    lock.lock();
  }
}

}  // namespace

bool add_table(Table& table, Heir heir) {
  const std::lock_guard lock(registry().mutex);
  if (table.settings.named) {
    if (name_slot(table.name)) return false;
    name_slot(table.name) = &table;
  }
  registry().entries[number_of(table)] = {&table, if_alive(std::move(heir))};
  registry().owned.insert({table.owner.load().bits(), number_of(table)});
  exit_hook.arm(table.owner);
  return true;
}

void delete_table(Table& table, Garbage& garbage) {
  // Under the mutex, so that whoever finds the table deleted can make another of its name.
  std::unique_lock lock(registry().mutex);
  table.mark_deleted(garbage);
  const Entry& entry = *entry_of(number_of(table));
  if (table.settings.named) name_slot(table.name) = nullptr;
  for (const auto& [pid, count] : entry.fixation.holders) registry().fixed.erase({pid, number_of(table)});
  registry().owned.erase({table.owner.load().bits(), number_of(table)});
  registry().entries.erase(number_of(table));
  lock.unlock();
  retire([&table] { table.release(); });
}

bool rename_table(Table& table, Term name) {
  const std::lock_guard lock(registry().mutex);
  if (table.settings.named) {
    if (name_slot(name)) return false;
    name_slot(name) = &table;
    name_slot(table.name) = nullptr;
  }
  table.name = name;
  return true;
}

bool give_table_away(Table& table, Term pid, Term message) {
  const std::lock_guard lock(registry().mutex);
  return transfer(table, pid, message);
}

void set_heir(Table& table, Heir heir) {
  const std::lock_guard lock(registry().mutex);
  entry_of(number_of(table))->heir = if_alive(std::move(heir));
}

Term heir_of(const Table& table) {
  const std::lock_guard lock(registry().mutex);
  const Entry* entry = entry_of(number_of(table));
  return entry ? entry->heir.pid : Term::none();
}

void set_fixed(Table& table, Term pid, bool fixed) {
  const std::lock_guard lock(registry().mutex);
  Entry* entry = entry_of(number_of(table));
  if (!entry) return;
  auto& holders = entry->fixation.holders;
  if (const auto holder = holders.find(pid.bits()); holder != holders.end()) {
    holder->second += fixed ? 1 : -1;
    if (holder->second == 0) drop_fixation(*entry, pid);
  } else if (fixed) {
    if (holders.empty()) {
      entry->fixation.since = monotonic_time();
      table.fixed_at = table.size() + 1;
    }
    holders[pid.bits()] = 1;
    registry().fixed.insert({pid.bits(), number_of(table)});
    exit_hook.arm(pid);
  }
}

Fixation fixation_of(const Table& table) {
  const std::lock_guard lock(registry().mutex);
  const Entry* entry = entry_of(number_of(table));
  return entry ? entry->fixation : Fixation{};
}

Term list_tables(Heap& heap) {
  const std::lock_guard lock(registry().mutex);
  ListBuilder identifiers(heap);
  for (const auto& [number, entry] : registry().entries) identifiers.push(entry.table->identifier(heap));
  return identifiers.finish();
}

size_t table_count() {
  const std::lock_guard lock(registry().mutex);
  return registry().entries.size();
}

std::vector<Table*> tables_owned_by(Term pid) {
  const std::lock_guard lock(registry().mutex);
  const Ties& owned = registry().owned;
  std::vector<Table*> tables;
  for (auto tie = owned.lower_bound({pid.bits(), 0}); tie != owned.end() && tie->first == pid.bits(); ++tie) {
    tables.push_back(entry_of(tie->second)->table);
  }
  return tables;
}

}  // namespace clause::ets
