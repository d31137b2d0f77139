// vm/collector/stack_roots.h: finds the terms in a stack's frames, and keeps a deep stack from being scanned again.
//
// A frame cannot change while it lies under another. So a collection puts watermarks into a deep stack, and later minor
// collections stop there. A watermark is a pending call that gives back its argument: returning through it or
// unwinding past it removes it, and neither tier needs to know of it.
// Threads: the one that is running the process.
#pragma once

#include <bit>
#include <vector>

#include "vm/collector/collector.h"
#include "vm/execution/frames.h"

namespace clause {

// Calls `visit(Term&)` for each term in a frame.
class FrameScanner {
public:
  // Gives the next frame.
  template <class Visit>
  [[gnu::always_inline]] Frame scan(Frame frame, Visit visit) {
    if (!frame.is_native()) {
      const Frame caller = frame.caller();
      Term* const first = frame.is_interpreted() ? frame.interpreted().slots() : frame.pending().terms();
      for (Term& slot : std::span(first, caller.start())) visit(slot);
      return caller;
    }
    // A deep stack is mostly one call over and over, which need not wait for its site to be looked up.
    if (frame.return_address() != return_address_) {
      return_address_ = frame.return_address();
      site_ = &frame.site();
    }
    Term* const slots = frame.start() + 1;
    const uint32_t words = site_->frame_words;
    if (words <= Site::kInlineSlots) [[likely]] {
      for (uint64_t left = site_->slots; left != 0; left &= left - 1) visit(slots[std::countr_zero(left)]);
    } else {
      for (uint32_t slot = 0; slot < words; ++slot) {
        if (site_->holds_term(slot)) visit(slots[slot]);
      }
    }
    return Frame(slots + words);
  }

private:
  const void* return_address_ = nullptr;
  const Site* site_ = nullptr;
};

// Every frame, whatever watermarks there are.
void visit_stack_roots(Stack& stack, RootVisitor& visitor);

// The watermarks of a stack, during one collection.
class Watermarks {
public:
  static constexpr size_t kSpacing = 1024;  // words

  // `leaves_young`: whether the collection keeps survivors in the young generation.
  Watermarks(Stack& stack, bool is_full, bool leaves_young);

  // Calls `visit(Term&)` for the terms that the collection may have to move. Gives how many words it went through.
  template <class Visit>
  [[gnu::always_inline]] size_t scan(Visit visit) {
    if (stack_.used() == 0) return 0;
    FrameScanner scanner;
    Frame frame(stack_.pointer);
    const Term* next_place = frame.start() + spacing_;
    for (;; frame = scanner.scan(frame, visit)) {
      if (!frame.is_native() && !frame.is_interpreted()) [[unlikely]] {
        if (frame.is_bottom() || stops_at(frame.pending())) break;
        if (has_passed_one_) next_place = stack_.base;
      } else if (frame.start() >= next_place) [[unlikely]] {
        places_.push_back(frame.start());
        next_place = frame.start() + spacing_;
      }
    }
    return static_cast<size_t>(frame.start() - stack_.pointer);
  }

  // Adds watermarks among the frames that were new to the scan, which moves those frames. Gives whether the next
  // minor collection will stop before the bottom.
  bool insert() { return (places_.size() > 1 && insert_at_places()) || has_passed_one_; }

private:
  bool stops_at(PendingCall& call);
  bool insert_at_places();

  Stack& stack_;
  const size_t spacing_;
  const bool is_full_;
  const bool leaves_young_;
  bool has_passed_one_ = false;
  std::vector<Term*> places_;  // from the top down
};

}  // namespace clause
