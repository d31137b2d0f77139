// vm/interpreter/routine.h: a function in the form that the interpreter runs: one step for each instruction, with
// operands resolved. The steps also gather the profile that guides the JIT.
//
// Threads: any. Only the profile changes, and a lost update to it is harmless.
#pragma once

#include <atomic>
#include <vector>

#include "bytecode/function_body.h"
#include "vm/term/bit_syntax.h"

namespace clause {

struct Callable;
struct Export;
struct Function;
struct Lambda;
struct Step;

union StepOperand {
  enum Bank : uint32_t { kRegisters, kSlots, kConstants };
  struct {
    uint32_t bank, index;
  } place;            // of a Source, Target, Constant or Atom
  const Step* label;  // null if absent
  uint64_t number;    // a Count or a float register
  const Function* function;
  const Export* import;
  const Lambda* lambda;
};

// The guards that the interpreter does itself when both operands are small.
enum class Shortcut : uint8_t { none, add, subtract };

struct Step {
  enum Seen : uint8_t {
    kReached = 1,
    kFloat = 2,        // a guard or comparison had a float operand
    kOther = 4,        // ... or an operand or result that was neither float nor small
    kManyTargets = 8,  // a fun call had more than one target
  };

  void note(uint8_t what) const {
    const uint8_t known = seen.load(std::memory_order_relaxed);
    if ((known & what) != what) seen.store(known | what, std::memory_order_relaxed);
  }

  bytecode::Opcode opcode;
  Shortcut shortcut = Shortcut::none;
  mutable std::atomic<uint8_t> seen{0};
  uint32_t operand_count = 0;
  uint32_t location = 0;
  uint32_t handler = bytecode::kNoLabel;
  const StepOperand* operands = nullptr;
  // A fun call's latest target; for BuildBits, its segments.
  mutable std::atomic<const void*> detail{nullptr};
};

struct Routine {
  explicit Routine(const Function& source);

  const Function* function;
  uint32_t slot_count = 0;
  std::vector<Step> steps;
  std::vector<StepOperand> operands;
  std::vector<Term> constants;
  std::vector<std::vector<Segment>> segments;
};

// Decodes the function at its first use. Ends the VM, with a message, if the file is damaged there.
const Routine& routine_of(const Function& function);

}  // namespace clause
