// vm/process/mailbox.h: the messages that have reached a process, and how far its current receive has looked.
//
// Priority messages have a queue and a cursor of their own, which a receive looks at first. So one that arrives makes
// no receive look at the ordinary messages again.
// Threads: the one that is running the process. Any may read the length.
#pragma once

#include <array>
#include <memory>

#include "vm/context/receive.h"
#include "vm/process/inbox.h"

namespace clause {

class RootVisitor;

class Mailbox {
public:
  // Goes through the messages in the order in which a receive sees them.
  class Iterator {
  public:
    Iterator(Signal* first, Signal* then)
        : message_(first != nullptr ? first : then), then_(first != nullptr ? then : nullptr) {}
    Signal& operator*() const { return *message_; }
    void operator++() { *this = Iterator(message_->next, then_); }
    bool operator!=(std::nullptr_t) const { return message_ != nullptr; }

  private:
    Signal* message_;
    Signal* then_;  // the first of the next queue
  };

  Mailbox() = default;
  Mailbox(const Mailbox&) = delete;
  Mailbox& operator=(const Mailbox&) = delete;
  ~Mailbox();

  size_t length() const { return length_.load(std::memory_order_relaxed); }
  Iterator begin() const { return {has_priority_queue_ ? extras_->priority.first : nullptr, ordinary_.first}; }
  static std::nullptr_t end() { return nullptr; }

  // These take over the signal, whose content is packed, immediate or on the process's heap.
  void append(Signal* message);
  void append_all(const SignalList& packed_messages);

  bool has_unseen() const { return *ordinary_.cursor != nullptr || has_unseen_priority(); }
  // The next four need an unseen message.
  Term peek(Heap& heap) {
    peeked_priority_ = has_unseen_priority();
    return examine(**peeked_queue().cursor, heap);
  }
  const Signal& peeked() { return **peeked_queue().cursor; }
  void skip() {
    Queue& queue = peeked_queue();
    queue.cursor = &(*queue.cursor)->next;
    peeked_priority_ = false;
  }
  void remove() {
    Queue& queue = peeked_queue();
    remove_at(queue, queue.cursor);
  }
  void skip_all() { move_cursor_to(end_place()); }
  void rewind() { move_cursor_to({&ordinary_.first, has_priority_queue_ ? &extras_->priority.first : nullptr}); }

  // No message that is here when a reference is made can hold it, so a search for that reference can start at a
  // marker. A marker is only a hint, and may be forgotten.
  Term reserve_marker();
  void bind_marker(Term marker, Term reference_number);
  void use_marker(Term reference_number);
  void clear_marker(Term reference_number);

  // Sets a marker for flush_monitor_message(), if a search would otherwise be long.
  void note_new_monitor(Term reference_number) {
    if (length() >= kWorthAMarker) mark_monitor(reference_number);
  }
  // Removes the first message of the form {_, Reference, _, _, _}. Gives how many it looked at.
  size_t flush_monitor_message(Term reference_number);

  void move_all_to(Heap& heap);
  void visit_roots(RootVisitor& visitor);

private:
  friend const MailboxLayout& mailbox_layout();

  static constexpr size_t kWorthAMarker = 16;

  // The address of the pointer to a message, so the end of a queue is a position too.
  using Position = Signal**;

  struct Queue {
    Signal* first = nullptr;
    Position end = &first;
    Position cursor = &first;
  };
  struct Place {
    Position ordinary = nullptr;
    Position priority = nullptr;
  };
  struct Marker {
    Place place;
    Term reference_number = Term::none();
  };
  // What only a process with a backlog or with priority messages needs.
  struct Extras {
    Queue priority;
    std::array<Marker, 8> receive_markers;
    std::array<Marker, 4> monitor_markers;  // the latest first
    int64_t reserved = 0;                   // so far. Until it is bound, a marker holds the negative of this count.
  };

  bool has_unseen_priority() const { return has_priority_queue_ && *extras_->priority.cursor != nullptr; }
  Queue& peeked_queue() { return peeked_priority_ || *ordinary_.cursor == nullptr ? extras_->priority : ordinary_; }
  Place end_place() const { return {ordinary_.end, extras_ != nullptr ? extras_->priority.end : nullptr}; }
  void move_cursor_to(Place place) {
    ordinary_.cursor = place.ordinary;
    if (has_priority_queue_) extras_->priority.cursor = place.priority;
    peeked_priority_ = false;
  }

  Term examine(Signal& message, Heap& heap) {
    if (message.packed && !message.unpack(heap).is_immediate()) add_root(message);
    return message.content;
  }
  void add_root(Signal& message) {
    message.next_root() = roots_;
    message.link_to_root() = &roots_;
    if (roots_ != nullptr) roots_->link_to_root() = &message.next_root();
    roots_ = &message;
  }
  void remove_at(Queue& queue, Position position);
  void move_markers(Position from, Position to);
  void add_to_length(uint32_t change) {
    length_.store(length_.load(std::memory_order_relaxed) + change, std::memory_order_relaxed);
  }
  Extras& extras();
  Marker* find_marker(Term reference_number);
  void mark_monitor(Term reference_number);

  Queue ordinary_;
  Signal* roots_ = nullptr;  // the messages that point into the heap, so that the collector need not pass the others
  std::unique_ptr<Extras> extras_;
  std::atomic<uint32_t> length_{0};
  bool has_priority_queue_ = false;
  bool peeked_priority_ = false;  // a priority message may arrive between a peek and the removal of what it gave
};

}  // namespace clause
