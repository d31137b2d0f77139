// vm/data/work_stack.h: the stacks that stand in for recursion when a term is walked.
//
// Threads: each stack is a local variable.
#pragma once

#include <algorithm>
#include <memory>
#include <new>

#include "vm/memory/heap.h"

namespace clause {

// Costs nothing to set up, and takes no memory from the allocator until it is deep.
template <class Item, size_t InlineCapacity = 32, class Allocator = std::allocator<Item>>
class WorkStack {
  static_assert(std::is_trivially_copyable_v<Item>);

public:
  WorkStack() {}  // not defaulted, so that even `WorkStack{}` leaves the items uninitialised
  WorkStack(const WorkStack&) = delete;
  WorkStack& operator=(const WorkStack&) = delete;
  ~WorkStack() { deallocate(); }

  bool empty() const { return top_ == bottom_; }
  size_t size() const { return static_cast<size_t>(top_ - bottom_); }
  Item& top() { return top_[-1]; }
  Item pop() { return *--top_; }
  // For a struct with narrow fields: a copy of one that was just written would have to wait for each store.
  template <class... Fields>
  [[gnu::always_inline]] void emplace(Fields... fields) {
    new (push_uninitialised(1).data()) Item{fields...};
  }
  [[gnu::always_inline]] void push(Item item) {
    if (top_ == limit_) [[unlikely]] {
      grow(1);
    }
    *top_++ = item;
  }

  // All that follow give the oldest item first, and are valid until the next push.
  std::span<Item> pop(size_t count) {
    top_ -= count;
    return {top_, count};
  }
  [[gnu::always_inline]] std::span<Item> push_uninitialised(size_t count) {
    if (static_cast<size_t>(limit_ - top_) < count) grow(count);
    top_ += count;
    return {top_ - count, count};
  }
  std::span<Item> items() { return {bottom_, top_}; }
  const Item* begin() const { return bottom_; }
  const Item* end() const { return top_; }

private:
  [[gnu::noinline]] void grow(size_t more) {
    const size_t count = size();
    const size_t capacity = std::max(2 * count, count + more);
    Item* const larger = Allocator().allocate(capacity);
    std::copy(bottom_, top_, larger);
    deallocate();
    bottom_ = larger;
    top_ = larger + count;
    limit_ = larger + capacity;
  }

  void deallocate() {
    if (bottom_ != inline_) Allocator().deallocate(bottom_, static_cast<size_t>(limit_ - bottom_));
  }

  union {
    Item inline_[InlineCapacity];
  };
  Item* bottom_ = inline_;
  Item* top_ = inline_;
  Item* limit_ = inline_ + InlineCapacity;
};

// A stack of terms that can outlast a collection, for a walk that yields. Saving moves only the terms pushed since the
// last save, so a walk takes linear time however often it yields.
class TermStack {
public:
  explicit TermStack(Term saved = Term::nil()) : saved_(saved) {}

  bool empty() const { return recent_.empty() && saved_.is_nil(); }
  void push(Term term) { recent_.push(term); }

  // For a walk that recurses while it may, which is quicker. When it must stop, each level defers what it has left, in
  // the order in which that is to be done, and returns. Then end_deferring() makes it all come off in that order.
  void defer(Term term) {
    push(term);
    ++deferred_;
  }
  bool is_deferring() const { return deferred_ != 0; }
  void end_deferring() {
    if (deferred_ != 0) std::reverse(&recent_.top() + 1 - deferred_, &recent_.top() + 1);
    deferred_ = 0;
  }

  Term pop() {
    if (!recent_.empty()) return recent_.pop();
    const Term term = saved_.head();
    saved_ = saved_.tail();
    return term;
  }

  // Oldest first. Valid until the next push.
  std::span<Term> pop(size_t count) {
    if (recent_.size() < count) restore(count - recent_.size());
    return recent_.pop(count);
  }

  // What a later constructor takes.
  Term save(Heap& heap) {
    for (const Term term : recent_.pop(recent_.size())) saved_ = heap.cons(term, saved_);
    return saved_;
  }

private:
  void restore(size_t count) {
    const size_t total = recent_.size() + count;
    for (size_t index = 0; index < count; ++index) push(Term::nil());
    Term* bottom = &recent_.top() + 1 - total;
    std::copy_backward(bottom, bottom + total - count, bottom + total);
    for (; count > 0; saved_ = saved_.tail()) bottom[--count] = saved_.head();
  }

  WorkStack<Term, 64> recent_;
  Term saved_;
  size_t deferred_ = 0;
};

}  // namespace clause
