// vm/data/iodata_walker.h: one walk over deep lists of bytes and bitstrings, which can stop after some work and go on
// after a collection.
//
// Threads: the one that owns the heap.
#pragma once

#include "vm/data/bitstrings.h"
#include "vm/data/list_walk.h"
#include "vm/data/lists.h"
#include "vm/data/work_stack.h"
#include "vm/support/short_copies.h"

namespace clause {

// A sink has:
//   void byte(uint8_t value);
//   bool bits(BitView part, Term bitstring);  // false refuses the whole input. Only a last part may have odd bits.
//   static constexpr size_t kBitsPerStep;     // how much of a bitstring costs as much as one list cell
class IodataWalker {
public:
  enum class Status : uint8_t { done, paused, invalid };
  static constexpr size_t kNoLimit = SIZE_MAX;

  explicit IodataWalker(Term iodata) : rest_(iodata) {}

  // Goes on from where save() was called.
  struct Saved {
    Term state;
  };
  explicit IodataWalker(Saved saved) : rest_(saved.state.head()), tails_(saved.state.tail()) {}

  // After a pause or a refusal, the walker is only good for save(), and stands before what the sink has not taken.
  // Inlining lets the sink's state stay in registers.
  template <class Sink>
  [[gnu::always_inline]] Status walk(Sink& sink, size_t step_limit = kNoLimit) {
    const auto take_byte = [&sink](Term element) __attribute__((always_inline)) {
      if (is_byte(element)) sink.byte(static_cast<uint8_t>(element.as_small()));
      return is_byte(element);
    };
    Term rest = rest_;
    size_t steps = 0;
    for (;; rest = tails_.pop()) {
      while (rest.is_cons()) {
        if (steps >= step_limit) return stop(Status::paused, rest, steps);
        const Term cell = rest;
        const Term head = rest.head();
        rest = rest.tail();
        ++steps;
        if (take_byte(head)) {
          if (rest.is_cons() && is_byte(rest.head())) rest = walk_list(rest, steps, step_limit, take_byte);
        } else if (head.is(Kind::heap_bits)) {
          if (!sink.bits(BitView::of(head), head)) return stop(Status::invalid, cell, steps);
        } else if (!head.is_nil()) {
          if (!rest.is_nil()) tails_.push(rest);
          rest = head;
        }
      }
      if (rest.is_bitstring()) {
        BitView part = BitView::of(rest);
        const size_t cost = part.size / Sink::kBitsPerStep;
        if (cost > step_limit) part.size = step_limit * Sink::kBitsPerStep;
        if (!sink.bits(part, rest)) return stop(Status::invalid, rest, steps);
        if (cost > step_limit) return stop(Status::paused, rest, steps + step_limit, part.size);
        steps += cost;
      } else if (!rest.is_nil()) {
        return stop(Status::invalid, rest, steps);
      }
      if (tails_.empty()) break;
      if (steps >= step_limit) return stop(Status::paused, Term::nil(), steps);
    }
    steps_ = steps;
    return Status::done;
  }

  size_t steps() const { return steps_; }

  Term save(Heap& heap) {
    Term rest = rest_;
    if (bits_taken_ != 0) rest = sub_bitstring(heap, rest, bits_taken_, BitView::of(rest).size - bits_taken_);
    return heap.cons(rest, tails_.save(heap));
  }

  // A saved walk that meets the iodata first, and then goes on as the saved one would.
  static Term with_front(Heap& heap, Term iodata, Term saved) { return heap.cons(iodata, saved); }

private:
  Status stop(Status status, Term rest, size_t steps, size_t bits_taken = 0) {
    rest_ = rest;
    steps_ = steps;
    bits_taken_ = bits_taken;
    return status;
  }

  Term rest_;
  TermStack tails_;  // of the lists that the walk has entered
  size_t steps_ = 0;
  size_t bits_taken_ = 0;  // from the front of rest_
};

// Adds up the size, in bits.
struct BitCounter {
  static constexpr size_t kBitsPerStep = kMaxBitstringBits;

  void byte(uint8_t /*value*/) { count += 8; }
  bool bits(BitView part, Term /*bitstring*/) {
    count += part.size;
    return (allows_odd_bits || part.size % 8 == 0) && count <= Term::kMaxSmall / 2;
  }

  size_t count = 0;
  bool allows_odd_bits = false;
};

// Flattens into memory that is known to be large enough.
struct BitCopier {
  static constexpr size_t kBitsPerStep = 64;

  void byte(uint8_t value) {
    uint8_t* first = target + position / 8;
    if (const size_t kept = position % 8; kept == 0) {
      first[0] = value;
    } else {
      first[0] = static_cast<uint8_t>((first[0] & 0xff00U >> kept) | value >> kept);
      first[1] = static_cast<uint8_t>(value << (8 - kept));
    }
    position += 8;
  }
  [[gnu::always_inline]] bool bits(BitView part, Term /*bitstring*/) {
    if ((position | part.start | part.size) % 8 == 0) {
      copy_short(target + position / 8, part.data + part.start / 8, part.size / 8);
    } else {
      copy_bits(target, position, {part.data, part.start, part.size});
    }
    position += part.size;
    return true;
  }

  uint8_t* target;
  size_t position = 0;
};

}  // namespace clause
