// vm/process/mailbox.cpp: the queue of messages and its receive markers.
//
// Threads: the one that is running the process.
#include "vm/process/mailbox.h"

#include "vm/runtime/collector.h"

namespace clause {
namespace {

bool is_root(const Signal& message) { return !message.packed && !message.content.is_immediate(); }

bool is_monitor_message(Term message, Term number) {
  if (!message.is_tuple_of(5)) return false;
  const Term reference = Tuple(message)[1];
  return reference.is_local_reference() && reference_number(reference).same_word(number);
}

}  // namespace

Mailbox::~Mailbox() {
  while (first_ != nullptr) std::exchange(first_, first_->next)->destroy();
}

// Gives the position after the priority messages that are here already.
Signal** Mailbox::make_way_for(Signal& priority_message) {
  Signal** position = &first_;
  while (*position != nullptr && (*position)->priority) position = &(*position)->next;
  if (markers_ != nullptr) markers_->slots = {};  // they would hide it
  if (has_unseen()) {
    overtaken_ = true;
    if (cursor_ == position) cursor_ = &priority_message.next;
  } else {
    rewind();
  }
  return position;
}

void Mailbox::append(Signal* message) {
  Signal** position = message->priority ? make_way_for(*message) : end_;
  message->next = std::exchange(*position, message);
  if (position == end_) end_ = &message->next;
  if (is_root(*message)) ++on_heap_;
  add_to_length(1);
}

void Mailbox::append_all(const SignalList& packed_messages) {
  *end_ = packed_messages.first;
  end_ = &packed_messages.last->next;
  add_to_length(packed_messages.messages);
}

void Mailbox::remove_at(Signal** position) {
  Signal* message = *position;
  *position = message->next;
  if (end_ == &message->next) end_ = position;
  if (markers_ != nullptr) {
    for (Marker& marker : markers_->slots) {
      if (marker.position == &message->next) marker.position = position;
    }
  }
  if (is_root(*message)) --on_heap_;
  add_to_length(static_cast<uint32_t>(-1));
  message->destroy();
}

size_t Mailbox::flush_monitor_message(Term reference_number) {
  rewind();
  size_t seen = 0;
  for (Signal** position = &first_; *position != nullptr; position = &(*position)->next, ++seen) {
    if (!is_monitor_message((*position)->content, reference_number)) continue;
    remove_at(position);
    break;
  }
  return seen;
}

Mailbox::Marker* Mailbox::find_marker(Term reference_number) {
  if (markers_ == nullptr) return nullptr;
  for (Marker& marker : markers_->slots) {
    if (marker.position != nullptr && marker.reference_number.same_word(reference_number)) return &marker;
  }
  return nullptr;
}

Term Mailbox::reserve_marker() {
  if (first_ == nullptr) return Term::nil();  // there is nothing to skip
  if (markers_ == nullptr) markers_ = std::make_unique<Markers>();
  auto& slots = markers_->slots;
  size_t slot = 0;
  while (slot < slots.size() && slots[slot].position != nullptr) ++slot;
  if (slot == slots.size()) slot = static_cast<size_t>(markers_->reserved) % slots.size();
  slots[slot] = {end_, Term::small(-++markers_->reserved)};
  return slots[slot].reference_number;
}

void Mailbox::bind_marker(Term marker, Term reference_number) {
  if (Marker* reserved = find_marker(marker)) reserved->reference_number = reference_number;
}

void Mailbox::use_marker(Term reference_number) {
  const Marker* marker = find_marker(reference_number);
  if (marker == nullptr) return;
  cursor_ = marker->position;
  overtaken_ = false;
}

void Mailbox::clear_marker(Term reference_number) {
  if (Marker* marker = find_marker(reference_number)) *marker = {};
}

void Mailbox::move_all_to(Heap& heap) {
  for (Signal* message = first_; message != nullptr; message = message->next) examine(*message, heap);
}

void Mailbox::visit_roots(RootVisitor& visitor) {
  Signal* message = first_;
  for (uint32_t left = on_heap_; left > 0; message = message->next) {
    if (!is_root(*message)) continue;
    visitor.visit({&message->content, 1});
    --left;
  }
}

}  // namespace clause
