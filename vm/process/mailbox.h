// vm/process/mailbox.h: the messages that have reached a process, and how far its current receive has looked.
//
// Threads: the one that is running the process. Any may read the length.
#pragma once

#include <array>
#include <memory>

#include "vm/process/inbox.h"

namespace clause {

class RootVisitor;

// A position is the address of the pointer to a message, so the end of the queue is one too.
class Mailbox {
public:
  Mailbox() = default;
  Mailbox(const Mailbox&) = delete;
  Mailbox& operator=(const Mailbox&) = delete;
  ~Mailbox();

  size_t length() const { return length_.load(std::memory_order_relaxed); }
  Signal* first() const { return first_; }

  // These take over the signal, whose content is packed, immediate or on the process's heap.
  void append(Signal* message);
  void append_all(const SignalList& packed_messages);

  bool has_unseen() const { return *cursor_ != nullptr; }
  Term peek(Heap& heap) {
    if (overtaken_) rewind();
    return examine(**cursor_, heap);
  }
  void skip() {
    cursor_ = &(*cursor_)->next;
    if (overtaken_) rewind();
  }
  void skip_all() { cursor_ = end_; }
  void remove() { remove_at(cursor_); }
  void rewind() {
    cursor_ = &first_;
    overtaken_ = false;
  }

  // Removes the first message of the form {_, Reference, _, _, _}. Gives how many it looked at.
  size_t flush_monitor_message(Term reference_number);

  // No message that is here when a reference is made can hold it. A marker is only a hint, and may be forgotten.
  Term reserve_marker();
  void bind_marker(Term marker, Term reference_number);
  void use_marker(Term reference_number);
  void clear_marker(Term reference_number);

  void move_all_to(Heap& heap);
  void visit_roots(RootVisitor& visitor);

private:
  struct Marker {
    Signal** position = nullptr;
    Term reference_number = Term::none();
  };
  struct Markers {
    std::array<Marker, 8> slots;
    int64_t reserved = 0;  // so far. Until it is bound, a marker holds the negative of this count.
  };

  Term examine(Signal& message, Heap& heap) {
    if (message.packed && !message.unpack(heap).is_immediate()) ++on_heap_;
    return message.content;
  }
  void remove_at(Signal** position);
  void add_to_length(uint32_t change) {
    length_.store(length_.load(std::memory_order_relaxed) + change, std::memory_order_relaxed);
  }
  Signal** make_way_for(Signal& priority_message);
  Marker* find_marker(Term reference_number);

  Signal* first_ = nullptr;
  Signal** end_ = &first_;
  Signal** cursor_ = &first_;
  std::unique_ptr<Markers> markers_;
  std::atomic<uint32_t> length_{0};
  uint32_t on_heap_ : 31 = 0;  // how many of the messages are roots
  // A priority message has come in ahead of the cursor, which stays put in case its message is about to be removed.
  bool overtaken_ : 1 = false;
};

}  // namespace clause
