// vm/process/slots.h: the memory of processes and their inboxes, in one array that is indexed by slot number.
//
// A slot's addresses stay valid for ever, and its inbox may be locked at any time. The pages of free slots may go back
// to the system, after which they read as zeros: an unlocked inbox that no pid owns.
// Threads: only schedulers take and give back slots. Any may read them.
#pragma once

#include <functional>

#include "vm/process/process.h"

namespace clause {

struct alignas(64) Slot {
  Inbox inbox;
  alignas(Process) std::byte process[sizeof(Process)];
};

inline constexpr uint32_t kNoSlot = 0;
inline constinit Slot* slots = nullptr;

void create_slots(size_t most_processes);

// The latest to be given back comes first, so that a new process finds its memory in the cache.
uint32_t take_slot();
void give_back_slot(uint32_t slot);

// Visits at least those that were taken before the call.
void for_each_slot(const std::function<void(Slot&)>& visit);

}  // namespace clause
