// vm/execution/site.h: what is known about a return address in native code: enough to scan, unwind and print its frame.
//
// Threads: any. A site is complete before its code is published, and never changes.
#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <vector>

#include "vm/term/atoms.h"

namespace clause {

struct Export;
struct Function;
struct ModuleStatus;
struct Step;

// A place in the source. Inlined code has one for each function that it is within.
struct Origin {
  const Function* function;
  const Step* step;
  const Origin* caller;  // null if the function was not inlined, or only in tail position
};

// The modules whose code and constants a compiled function may use: its own, and those that it inlined from.
using UsedModules = std::vector<std::shared_ptr<ModuleStatus>>;

struct Site {
  static constexpr uint32_t kInlineSlots = 64;

  bool holds_term(uint32_t slot) const {
    return ((frame_words <= kInlineSlots ? slots : many_slots[slot / 64]) >> (slot % 64) & 1) != 0;
  }

  uint32_t frame_words;  // above the return address
  uint16_t registers;    // in a slow path: which of Machine::saved hold terms
  bool is_tail_call;     // of a builtin
  uint8_t untraced;      // the exceptions whose stack trace the handler never reads, as bits by exception_bit()
  union {
    uint64_t slots;  // which words of the frame hold terms
    const uint64_t* many_slots;
  };
  const void* handler;
  const Export* builtin;  // that is being called, with its arguments in the X registers
  const Origin* origin;
  const UsedModules* modules;
};

// A bit for each class, and one for error:badarg, which many a handler picks out and ignores.
inline uint8_t exception_bit(Term exception_class, Term reason = Term::none()) {
  if (exception_class.same_word("throw"_atom)) return 1;
  if (exception_class.same_word("exit"_atom)) return 2;
  return reason.same_word("badarg"_atom) ? 4 : 8;
}

struct PlacedSite {
  const void* return_address;
  Site site;
};

// Sites are found through a table that shadows the code. It gives the first site of each granule; the few that share
// one follow that site in memory.
struct SiteTable {
  static constexpr uint64_t kGranuleBytes = 16;
  // Set at the first compilation. Atomic so that a compiler does not read them before it knows that a frame is native.
  std::atomic<uint64_t> code_start{0};
  std::atomic<const PlacedSite**> by_granule{nullptr};
};

inline SiteTable site_table;

inline const Site& site_at(const void* return_address) {
  const uint64_t offset = reinterpret_cast<uint64_t>(return_address) - site_table.code_start;
  const PlacedSite* placed = site_table.by_granule[offset / SiteTable::kGranuleBytes];
  while (placed->return_address != return_address) ++placed;
  return placed->site;
}

}  // namespace clause
