// vm/jit/side_exits.h: deoptimisation: turning a native frame into the interpreter's frames that it stands for.
//
// Each exit has a short program, for a machine with a stack of terms, that says how.
// Threads: a table never changes; it is run by the thread that is running the process.
#pragma once

#include <vector>

#include "vm/context/machine.h"

namespace clause::jit {

struct ExitInstruction {
  enum class Does : uint8_t {
    pop_native_frame,
    push_frame,  // whose routine and step are the constant at `operand` and the next
    // Each of these pushes a term.
    constant,        // by its index
    float_constant,  //
    saved,           // of Machine::saved
    saved_float,     //
    slot,            // of the native frame
    float_slot,      //
    // These replace `operand` terms with one.
    cons,
    object,
    rebuild,  // the original, and then its words, of which none() stands for the original's
    // These pop one.
    set_x,
    set_y,
    set_float,
    end,  // `operand` is 1 for a wrong guess
  };

  Does does : 8;
  uint32_t operand : 24;
};

// All the exits of one compiled function. An exit's number is where its program starts.
struct ExitTable {
  std::vector<ExitInstruction> instructions;
  std::vector<uint64_t> constants;
  uint32_t frame_words = 0;
};

// With the registers in Machine::saved. Leaves on top of the stack the frame that is to be interpreted next.
void take_side_exit(Context& context, const ExitTable& table, size_t number);

}  // namespace clause::jit
