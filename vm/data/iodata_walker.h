// vm/data/iodata_walker.h: one walk over deep lists of bytes and bitstrings, which can stop after some work and go on
// after a collection.
//
// Threads: the one that owns the heap.
#pragma once

#include <cstring>

#include "vm/data/bitstrings.h"
#include "vm/data/lists.h"
#include "vm/data/work_stack.h"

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

  // After a pause, the walker is only good for save(). Inlining lets the sink's state stay in registers.
  template <class Sink>
  [[gnu::always_inline]] Status walk(Sink& sink, size_t step_limit = kNoLimit) {
    Term rest = rest_;
    size_t steps = 0;
    for (;; rest = tails_.pop()) {
      for (; rest.is_cons(); ++steps) {
        if (steps >= step_limit) return pause(rest, steps);
        const Term head = rest.head();
        rest = rest.tail();
        if (is_byte(head)) {
          sink.byte(static_cast<uint8_t>(head.as_small()));
        } else if (head.is(Kind::heap_bits)) {
          if (!sink.bits(BitView::of(head), head)) return Status::invalid;
        } else if (!head.is_nil()) {
          if (!rest.is_nil()) tails_.push(rest);
          rest = head;
        }
      }
      if (rest.is_bitstring()) {
        BitView part = BitView::of(rest);
        const size_t cost = part.size / Sink::kBitsPerStep;
        if (cost > step_limit) part.size = step_limit * Sink::kBitsPerStep;
        if (!sink.bits(part, rest)) return Status::invalid;
        if (cost > step_limit) return pause(rest, steps + step_limit, part.size);
        steps += cost;
      } else if (!rest.is_nil()) {
        return Status::invalid;
      }
      if (tails_.empty()) break;
      if (steps >= step_limit) return pause(Term::nil(), steps);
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

private:
  Status pause(Term rest, size_t steps, size_t bits_taken = 0) {
    rest_ = rest;
    steps_ = steps;
    bits_taken_ = bits_taken;
    return Status::paused;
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

// As memcpy, but with no call for the few bytes that most pieces of iodata hold.
inline void copy_short(uint8_t* target, const uint8_t* source, size_t size) {
  if (size > 16) {
    std::memcpy(target, source, size);
  } else if (size >= 8) {
    std::memcpy(target, source, 8);
    std::memcpy(target + size - 8, source + size - 8, 8);
  } else if (size >= 4) {
    std::memcpy(target, source, 4);
    std::memcpy(target + size - 4, source + size - 4, 4);
  } else if (size > 0) {
    target[0] = source[0];
    target[size / 2] = source[size / 2];
    target[size - 1] = source[size - 1];
  }
}

// Flattens into memory that is known to be large enough.
struct BitCopier {
  static constexpr size_t kBitsPerStep = 64;

  void byte(uint8_t value) {
    if (position % 8 == 0) {
      target[position / 8] = value;
    } else {
      copy_bits(target, position, {&value, 0, 8});
    }
    position += 8;
  }
  bool bits(BitView part, Term /*bitstring*/) {
    if ((position | part.start | part.size) % 8 == 0) {
      copy_short(target + position / 8, part.data + part.start / 8, part.size / 8);
    } else {
      copy_bits(target, position, part);
    }
    position += part.size;
    return true;
  }

  uint8_t* target;
  size_t position = 0;
};

}  // namespace clause
