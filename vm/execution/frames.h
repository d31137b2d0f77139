// vm/execution/frames.h: the layout of a process's stack, which both tiers share.
//
// Every frame starts, at its lowest address, with a return address, so native code returns into any frame with `ret`.
// The address is either in native code, and its Site describes the frame, or it is the resume gate, which leaves native
// code. Frames behind the gate go on:
//   interpreted   routine, step, Y slots
//   pending call  null, the function to call, a count, that many terms (its arguments, and a lambda's fun)
//   bottom        null, null
//
// Threads: the one that is running the process.
#pragma once

#include <algorithm>

#include "vm/code/routine.h"
#include "vm/context/context.h"
#include "vm/execution/site.h"
#include "vm/term/callable.h"

// Code only where there is a JIT.
extern "C" const char clause_resume_gate[];

namespace clause {

struct InterpretedFrame {
  static constexpr size_t kWords = 3;
  const void* gate;
  const Routine* routine;
  const Step* step;  // the one under way, whenever anything but the interpreter may look
  Term* slots() { return reinterpret_cast<Term*>(this + 1); }
};

struct PendingCall {
  static constexpr size_t kWords = 4, kBottomWords = 3;
  const void* gate;
  const Routine* no_routine;
  const Callable* target;  // null in the bottom frame, which ends here
  size_t count;
  Term* terms() { return reinterpret_cast<Term*>(this + 1); }
};

class Frame {
public:
  explicit Frame(Term* start) : start_(start) {}

  const void* return_address() const { return start_->as_pointer<const void>(); }
  bool is_native() const { return return_address() != clause_resume_gate; }
  bool is_interpreted() const { return !is_native() && interpreted().routine != nullptr; }
  bool is_bottom() const { return !is_native() && interpreted().routine == nullptr && pending().target == nullptr; }

  const Site& site() const { return site_at(return_address()); }
  InterpretedFrame& interpreted() const { return *reinterpret_cast<InterpretedFrame*>(start_); }
  PendingCall& pending() const { return *reinterpret_cast<PendingCall*>(start_); }

  bool has_handler() const {
    if (is_native()) return site().handler != nullptr;
    return is_interpreted() && interpreted().step->handler != bytecode::kNoLabel;
  }

  Term* start() const { return start_; }
  Frame caller() const {
    if (is_native()) return Frame(start_ + 1 + site().frame_words);
    if (is_interpreted()) return Frame(interpreted().slots() + interpreted().routine->slot_count);
    return Frame(pending().terms() + pending().count);
  }

private:
  Term* start_;
};

// Its slots all hold [].
inline void push_interpreted_frame(Stack& stack, const Routine& routine, const Step* step) {
  stack.reserve(InterpretedFrame::kWords + routine.slot_count);
  stack.pointer -= InterpretedFrame::kWords + routine.slot_count;
  InterpretedFrame& frame = Frame(stack.pointer).interpreted();
  frame = {clause_resume_gate, &routine, step};
  std::fill_n(frame.slots(), routine.slot_count, Term::nil());
}

// Leaves only a bottom frame.
void reset_stack(Stack& stack);
void push_pending_call(Stack& stack, const Callable& target, std::span<const Term> terms);

// Whether a process that is not running, or is calling a builtin, has a frame in this module.
bool is_running_module(Context& context, const Module& module);

}  // namespace clause
