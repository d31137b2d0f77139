// vm/observe/spawners.cpp: finds who is behind a flood of processes, from their parents alone.
//
// Threads: see the header.
#include "vm/observe/spawners.h"

#include <algorithm>
#include <set>

#include "vm/process/attempt.h"
#include "vm/process/process.h"
#include "vm/scheduler/system.h"
#include "vm/support/log.h"
#include "vm/support/machine_resources.h"

namespace clause {
namespace {

// One who has started a smaller share of the young than one in this many does not stand out.
constexpr size_t kLeastShare = 32;

// A parent is set before the inbox opens, and never changes.
Term parent_of(Term pid) {
  const LockedInbox inbox(pid);
  return inbox.exists() ? inbox->process->parent : Term::none();
}

// Gives none() if nobody stands out. The parent may have ended.
Term most_frequent_parent(std::span<const Term> pids) {
  std::vector<uint64_t> parents;
  parents.reserve(pids.size());
  for (const Term pid : pids) {
    if (const Term parent = parent_of(pid); parent.is_local_pid()) parents.push_back(parent.bits());
  }
  std::sort(parents.begin(), parents.end());
  Term found = Term::none();
  size_t most_children = pids.size() / kLeastShare;
  for (auto first = parents.begin(); first != parents.end();) {
    const auto end = std::upper_bound(first, parents.end(), *first);
    if (static_cast<size_t>(end - first) > most_children) {
      most_children = static_cast<size_t>(end - first);
      found = Term::from_bits(*first);
    }
    first = end;
  }
  return found;
}

// Children come after their parents in the order of pids. Those that are running may start more meanwhile.
void kill_descendants(Term ancestor) {
  std::set<uint64_t> family{ancestor.bits()};
  for (size_t known = 0; known != family.size();) {
    known = family.size();
    for (const Term pid : all_processes()) {
      if (family.contains(parent_of(pid).bits()) && family.insert(pid.bits()).second) send_kill(pid);
    }
  }
}

}  // namespace

void end_spawning() {
  const std::vector<Term> pids = all_processes();
  const std::span<const Term> young = std::span(pids).subspan(pids.size() / 2);
  const std::string count = std::to_string(pids.size());
  if (const Term spawner = most_frequent_parent(young); !spawner.is_none()) {
    kill_for(spawner, "it started the most of " + count + " processes, and its descendants end with it");
    kill_descendants(spawner);
    return;
  }
  log_warning("killed the younger half of " + count + " processes to stay within --max-memory " +
              in_megabytes(memory_limit()));
  for (const Term pid : young) send_kill(pid);
}

}  // namespace clause
