// vm/jit/emit/exit_writer.h: writes the programs of a function's side exits (vm/jit/side_exits.h).
//
// Threads: the one that is compiling.
#pragma once

#include "vm/jit/emit/allocator.h"
#include "vm/jit/side_exits.h"

namespace clause::jit {

class ExitWriter {
public:
  explicit ExitWriter(Graph& graph);

  // Gives the exit's number.
  uint32_t write(const SideExit& exit, const Placement& placement);
  ExitTable finish(size_t frame_words) const;

private:
  using Does = ExitInstruction::Does;

  void add(Does does, size_t operand = 0) { instructions_.push_back({does, static_cast<uint32_t>(operand)}); }
  size_t constant(Term word);
  void push(const Node* value, const Placement& placement);
  void push_remade(const Node& value, const Placement& placement);

  Vector<ExitInstruction> instructions_;
  Vector<uint64_t> constants_;
};

}  // namespace clause::jit
