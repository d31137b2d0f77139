// vm/code/routine.h: a function in the form that the interpreter runs: one step for each instruction, with
// operands resolved. The steps also gather the profile that guides the JIT.
//
// Threads: any. Only the profile changes, and a lost update to it is harmless.
#pragma once

#include <atomic>
#include <vector>

#include "bytecode/function_body.h"
#include "vm/data/bit_syntax.h"

namespace clause {

struct Callable;
struct Export;
struct Function;
struct Lambda;
struct Step;

union StepOperand {
  enum Bank : uint16_t { kRegisters, kSlots, kConstants };
  struct {
    uint16_t bank;
    uint16_t hint;  // an index into the module's type hints
    uint32_t index;
  } place;            // of a Source, Target, Constant or Atom
  const Step* label;  // null if absent
  uint64_t number;    // a Count or a float register
  const Function* function;
  const Export* import;
  const Lambda* lambda;
};

// The guards that the interpreter does itself when both operands are small.
enum class Shortcut : uint8_t { none, add, subtract };

// After its label and target, BuildBits has these operands for each segment.
enum class SegmentPart : uint8_t { type, unit, flags, value, size };
inline constexpr size_t kFirstSegmentOperand = 2, kOperandsPerSegment = 5;

constexpr size_t segment_operand(size_t segment, SegmentPart part) {
  return kFirstSegmentOperand + kOperandsPerSegment * segment + static_cast<size_t>(part);
}

// What is interpreted has seldom run, and so is seldom in the cache. The place may lie beyond the array.
inline void prefetch_line(const void* start, size_t line) {
  __builtin_prefetch(reinterpret_cast<const void*>(reinterpret_cast<uintptr_t>(start) + 64 * line));
}

struct Step {
  // What has happened at this step, and so what the JIT must not guess.
  enum Seen : uint8_t {
    kLeftNotFloat = 1,   // the first operand of a guard or comparison
    kRightNotFloat = 2,  // the second
    kNotSmall = 4,       // one of those, or the result of arithmetic
    kVaries = 8,         // the target of a call, or the shape of a map
    kMultibyte = 16,     // a UTF-8 character
    kUnaligned = 32,     // a match that starts within a byte
    kWrongGuess = 64,    // native code guessed something else here, and was wrong
  };

  bool has_seen(uint8_t what) const { return (seen.load(std::memory_order_relaxed) & what) != 0; }

  void count_visit() const {
    const uint8_t count = visits.load(std::memory_order_relaxed);
    if (count != UINT8_MAX) visits.store(count + 1, std::memory_order_relaxed);
  }

  void prefetch_later() const {
    prefetch_line(this, 3);
    prefetch_line(operands, 2);
  }

  void note(uint8_t what) const {
    const uint8_t known = seen.load(std::memory_order_relaxed);
    if ((known & what) != what) seen.store(known | what, std::memory_order_relaxed);
  }

  // Where a map step last found its nth key in a flat map; negative if it did not.
  int64_t key_position(size_t nth) const {
    return nth < kKeysNoted ? int64_t{key_positions[nth].load(std::memory_order_relaxed)} - 1 : -1;
  }

  // Of BuildBits.
  size_t segment_count() const { return (operand_count - kFirstSegmentOperand) / kOperandsPerSegment; }
  std::span<const Segment> segments() const {
    return {static_cast<const Segment*>(detail.load(std::memory_order_relaxed)), segment_count()};
  }

  static constexpr size_t kKeysNoted = 7;

  bytecode::Opcode opcode;
  Shortcut shortcut = Shortcut::none;
  mutable std::atomic<uint8_t> seen{0};
  mutable std::atomic<uint8_t> visits{0};
  uint32_t operand_count = 0;
  uint32_t location = 0;
  uint32_t handler = bytecode::kNoLabel;
  const StepOperand* operands = nullptr;
  // The first target of a call through a fun or by name; for BuildBits, its segments.
  mutable std::atomic<const void*> detail{nullptr};
  mutable std::atomic<uint8_t> key_positions[kKeysNoted] = {};  // each plus one
  mutable std::atomic<uint8_t> map_size{0};                     // of the first flat map seen, plus one
};

struct Routine {
  explicit Routine(const Function& source);
  // One that stands in for the function's own: it calls a builtin with this immediate, and then the arguments.
  Routine(const Function& source, const Export& builtin, Term first_argument);

  // Up to where Step::prefetch_later() begins.
  void prefetch_start() const {
    for (size_t line = 0; line < 3; ++line) prefetch_line(steps.data(), line);
    for (size_t line = 0; line < 2; ++line) prefetch_line(operands.data(), line);
    prefetch_line(constants.data(), 0);
  }

  const Function* function;
  uint32_t slot_count = 0;
  uint32_t register_count = 3;  // of X registers; a handler always gets three
  uint32_t float_count = 0;
  std::vector<Step> steps;
  std::vector<StepOperand> operands;
  std::vector<Term> constants;
  std::vector<std::vector<Segment>> segments;
};

// Decodes the function at its first use. Ends the VM, with a message, if the file is damaged there.
const Routine& routine_of(const Function& function);

}  // namespace clause
