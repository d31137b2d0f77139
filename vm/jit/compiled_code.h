// vm/jit/compiled_code.h: the native code of one function, and all that it points to.
//
// Threads: any. It is complete before its entry is published, and stays until its module is freed.
#pragma once

#include <forward_list>

#include "vm/jit/code_space.h"
#include "vm/jit/ir/graph.h"
#include "vm/jit/side_exits.h"

namespace clause::jit {

struct CompiledCode {
  explicit CompiledCode(const Graph& graph) : unit(graph.unit), effort(graph.effort), modules(graph.modules) {}

  // Makes the sites known, with their own copies of the origins.
  void publish_sites();

  const Unit unit;
  const Effort effort;
  const UsedModules modules;
  CodeBlock block;  // starts with the entry for a fun, which takes the free variables from it
  const uint8_t* entry = nullptr;
  std::vector<PlacedSite> sites;
  std::vector<Origin> origins;
  std::forward_list<std::vector<uint64_t>> slot_masks;
  FunLoop loop;  // if the unit has a lambda

  ExitTable exits;
  mutable std::atomic<int64_t> calls_left{0};  // before quick code is compiled thoroughly
  mutable std::atomic<uint32_t> exits_taken{0};
  mutable std::atomic<bool> is_being_replaced{false};
  uint32_t most_exits = 0;                // before it is compiled again
  const CompiledCode* earlier = nullptr;  // that this one has replaced
};

// Keeps it until free_code_of() its owner.
const CompiledCode& keep(std::unique_ptr<CompiledCode> compiled);
void free_code_of(const Module& owner);

}  // namespace clause::jit
