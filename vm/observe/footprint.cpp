// vm/observe/footprint.cpp: adds up what a process holds.
//
// Threads: see the header.
#include "vm/observe/footprint.h"

#include <algorithm>

#include "vm/erlang_ports/port.h"
#include "vm/erlang_ports/port_table.h"
#include "vm/ets/access.h"
#include "vm/ets/registry.h"
#include "vm/memory/shares.h"
#include "vm/process/process.h"
#include "vm/process/timers.h"
#include "vm/support/refusal.h"

namespace clause {
namespace {

constexpr size_t kSampledRows = 4096;

// Both ends of a monitor count for the one who made it.
size_t relation_bytes(const Relations& relations) {
  size_t bytes = 0;
  relations.for_each([&](const Relation& relation) {
    if (relation.kind == Relation::Kind::watcher) return;
    bytes += 2 * relations.bytes() / relations.size() + relation.tag.words() * sizeof(Term);
  });
  return bytes;
}

// A table may be huge, and is locked meanwhile, so its binaries are estimated from its first rows.
size_t table_bytes(Context& context, ets::Table& table) {
  ets::Access access(context, table, ets::Mode::inspect);
  if (!access.lock_all()) return 0;
  size_t rows = 0;
  size_t shared_bytes = 0;
  std::vector<ets::Row*> rings;
  for (const ets::Shard& shard : table.shards()) {
    rings.resize(std::min(shard.rows(), kSampledRows));
    if (!rings.empty()) rings.resize(shard.index->collect({}, rings));
    for (ets::Row* last : rings) {
      for (const ets::Row* row : ets::Ring(last)) {
        if (rows == kSampledRows) break;
        ++rows;
        shared_bytes += share_of(row->handles());
      }
    }
  }
  return table.words() * sizeof(Term) + (rows == 0 ? 0 : shared_bytes / rows * table.size());
}

}  // namespace

std::string Footprint::text() const {
  const std::pair<size_t, const char*> parts[] = {{movable, "heap, stack and monitors"},
                                                  {binaries, "binaries"},
                                                  {messages, "messages"},
                                                  {tables, "tables"},
                                                  {attachments, "memory in NIFs"},
                                                  {elsewhere.timers, "timers"},
                                                  {elsewhere.ports, "unsent output"}};
  std::string text;
  for (const auto& [bytes, name] : parts) {
    if (bytes > total() / 16) text += (text.empty() ? "" : "; ") + in_megabytes(bytes) + " of " + name;
  }
  return text;
}

std::unordered_map<uint64_t, Elsewhere> memory_held_elsewhere() {
  std::unordered_map<uint64_t, Elsewhere> held;
  for (const auto& [pid, bytes] : timer_bytes_by_starter()) held[pid].timers = bytes;
  for (const Term id : all_ports()) {
    const LockedPort port(id);
    if (port && port->driver().queue_size() != 0) held[port->owner().bits()].ports += port->driver().queue_size();
  }
  return held;
}

void free_memory_held_elsewhere(Term pid, const Footprint& footprint) {
  if (footprint.elsewhere.timers > footprint.total() / 4) cancel_timers_started_by(pid);
  if (footprint.elsewhere.ports <= footprint.total() / 4) return;
  for (const Term id : all_ports()) {
    const LockedPort port(id);
    if (port && port->owner().same_word(pid)) port->close("kill"_atom);
  }
}

Footprint footprint_of(Process& process, Elsewhere elsewhere) {
  const Heap& heap = process.heap;
  const size_t words = heap.young_words() + heap.old_words() + process.stack.used();
  Footprint footprint{.movable = sizeof(Process) + words * sizeof(Term) + process.dictionary.slots().size_bytes() +
                                 relation_bytes(process.relations),
                      .binaries = share_of(heap.handle_chains().first) + share_of(heap.handle_chains().second),
                      .elsewhere = elsewhere};
  for (Signal& message : process.mailbox) {
    footprint.messages += message.bytes() + (message.packed ? share_of(message.packed_term().handles()) : 0);
  }
  for (ets::Table* table : ets::tables_owned_by(process.id)) footprint.tables += table_bytes(process, *table);
  if (process.rare == nullptr) return footprint;
  for (const auto& [key, attached] : process.rare->attachments) {
    if (attached != nullptr) footprint.attachments += attached->bytes();
  }
  return footprint;
}

}  // namespace clause
