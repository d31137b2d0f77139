// vm/collector/stack_roots.cpp: makes and reads watermarks.
//
// Threads: see the header.
#include "vm/collector/stack_roots.h"

#include <algorithm>

#include "vm/context/yielding.h"

namespace clause {
namespace {

constexpr size_t kSpacingUnderStress = 8;

// What the frames under a watermark may point to.
enum class Beneath : uint8_t { survivors, old_terms };

// It is free, so that collections change no count of reductions.
template <Beneath>
Result pass_watermark(Context& context, Term result) {
  ++context.reductions;
  return result;
}

// Stack traces leave out calls of this name.
template <Beneath Terms>
const Callable* watermark() {
  return &continuation<pass_watermark<Terms>, "clause_process", "identity">();
}

}  // namespace

void visit_stack_roots(Stack& stack, RootVisitor& visitor) {
  if (stack.used() == 0) return;
  FrameScanner scanner;
  for (Frame frame(stack.pointer); !frame.is_bottom();) {
    frame = scanner.scan(frame, [&](Term& slot) {
      if (!slot.is_immediate()) visitor.visit({&slot, 1});
    });
  }
}

Watermarks::Watermarks(Stack& stack, bool is_full, bool leaves_young)
    : stack_(stack),
      spacing_(collect_at_every_allocation ? kSpacingUnderStress : kSpacing),
      is_full_(is_full),
      leaves_young_(leaves_young) {}

bool Watermarks::stops_at(PendingCall& call) {
  if (call.count != 0) return false;  // it has been reached, and its call was preempted
  const Callable* const settled = watermark<Beneath::old_terms>();
  if (call.target != settled && call.target != watermark<Beneath::survivors>()) return false;
  has_passed_one_ = true;
  // This collection promotes the survivors of the last one.
  return std::exchange(call.target, settled) == settled && !is_full_;
}

bool Watermarks::insert_at_places() {
  places_.pop_back();  // which may be right above an earlier one
  const size_t words = places_.size() * PendingCall::kWords;
  // The stack must not grow for this. The next collection will find more room, or fewer frames.
  if (stack_.pointer - stack_.limit < static_cast<ptrdiff_t>(words + spacing_)) return false;
  const Callable* const target = leaves_young_ ? watermark<Beneath::survivors>() : watermark<Beneath::old_terms>();
  Term* source = std::exchange(stack_.pointer, stack_.pointer - words);
  Term* destination = stack_.pointer;
  for (Term* const place : places_) {
    destination = std::copy(std::exchange(source, place), place, destination);
    Frame(destination).pending() = {clause_resume_gate, nullptr, target, 0};
    destination += PendingCall::kWords;
  }
  return true;
}

}  // namespace clause
