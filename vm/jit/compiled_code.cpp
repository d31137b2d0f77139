// vm/jit/compiled_code.cpp: publishes sites, and keeps each module's code until it is freed.
#include "vm/jit/compiled_code.h"

#include <algorithm>
#include <mutex>
#include <unordered_map>

namespace clause::jit {
namespace {

struct Owners {
  std::mutex mutex;
  std::unordered_map<const Module*, std::vector<std::unique_ptr<CompiledCode>>> code;
};

Owners& owners() {
  static auto* const all = new Owners;
  return *all;
}

}  // namespace

void CompiledCode::publish_sites() {
  size_t count = 0;
  for (const PlacedSite& placed : sites) {
    for (const Origin* origin = placed.site.origin; origin != nullptr; origin = origin->caller) ++count;
  }
  origins.reserve(count);  // so that none moves
  for (auto& [return_address, site] : sites) {
    for (const Origin** link = &site.origin; *link != nullptr; link = &origins.back().caller) {
      *link = &origins.emplace_back(**link);
    }
    site.modules = &modules;
  }
  std::ranges::sort(sites, {}, &PlacedSite::return_address);
  for (auto placed = sites.rbegin(); placed != sites.rend(); ++placed) {
    const uint64_t offset = reinterpret_cast<uint64_t>(placed->return_address) - site_table.code_start;
    site_table.by_granule[offset / SiteTable::kGranuleBytes] = &*placed;
  }
}

const CompiledCode& keep(std::unique_ptr<CompiledCode> compiled) {
  const Module* owner = &compiled->unit.owner();
  const std::lock_guard lock(owners().mutex);
  return *owners().code[owner].emplace_back(std::move(compiled));
}

void free_code_of(const Module& owner) {
  const std::lock_guard lock(owners().mutex);
  const auto owned = owners().code.extract(&owner);
  if (owned.empty()) return;
  for (const auto& compiled : owned.mapped()) free_code(compiled->block);
}

}  // namespace clause::jit
