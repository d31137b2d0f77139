// vm/erlang_ports/port_table.cpp: the shards of the port table.
//
// Threads: any. A shard's mutex may be taken under a port's lock, never the other way round.
#include "vm/erlang_ports/port_table.h"

#include <algorithm>
#include <array>
#include <unordered_map>

#include "vm/erlang_ports/port.h"

namespace clause {
namespace {

struct alignas(64) Shard {
  std::mutex mutex;
  std::unordered_map<uint64_t, std::shared_ptr<Port>> ports;
};

using Shards = std::array<Shard, 32>;

std::atomic<uint64_t> issued_numbers{0};
std::atomic<size_t> open_ports{0};

Shards& shards() {
  static auto* const instance = new Shards;  // Never destroyed: other threads outlive static destructors.
  return *instance;
}

Shard& shard_of(Term id) { return shards()[id.identity_number() % shards().size()]; }

std::shared_ptr<Port> find_port(Term id) {
  if (!id.is_local_port()) return nullptr;
  Shard& shard = shard_of(id);
  const std::lock_guard lock(shard.mutex);
  const auto entry = shard.ports.find(id.identity_number());
  return entry == shard.ports.end() ? nullptr : entry->second;
}

}  // namespace

LockedPort::LockedPort(Term id) {
  std::shared_ptr<Port> port = find_port(id);
  if (!port) return;
  std::unique_lock lock(port->mutex_);
  if (!port->open_) return;
  port_ = std::move(port);
  lock_ = std::move(lock);
}

Term next_port_id() { return Term::port(issued_numbers.fetch_add(1) + 1); }

void add_to_port_table(std::shared_ptr<Port> port) {
  const Term id = port->id();
  Shard& shard = shard_of(id);
  const std::lock_guard lock(shard.mutex);
  shard.ports.emplace(id.identity_number(), std::move(port));
  ++open_ports;
}

void remove_from_port_table(Term id) {
  Shard& shard = shard_of(id);
  const std::lock_guard lock(shard.mutex);
  open_ports -= shard.ports.erase(id.identity_number());
}

std::vector<Term> all_ports() {
  std::vector<Term> ids;
  if (port_count() == 0) return ids;
  for (Shard& shard : shards()) {
    const std::lock_guard lock(shard.mutex);
    for (const auto& entry : shard.ports) ids.push_back(Term::port(entry.first));
  }
  std::sort(ids.begin(), ids.end(), [](Term left, Term right) { return left.bits() < right.bits(); });
  return ids;
}

size_t port_count() { return open_ports.load(); }

}  // namespace clause
