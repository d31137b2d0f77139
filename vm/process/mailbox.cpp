// vm/process/mailbox.cpp: the queues of messages, and their markers.
//
// Threads: the one that is running the process.
#include "vm/process/mailbox.h"

#include <algorithm>

#include "vm/collector/collector.h"

namespace clause {
namespace {

bool is_root(const Signal& message) { return !message.packed && !message.content.is_immediate(); }

bool is_monitor_message(Term message, Term number) {
  if (!message.is_tuple_of(5)) return false;
  const Term reference = Tuple(message)[1];
  return reference.is_local_reference() && reference_number(reference).same_word(number);
}

void destroy_all(Signal* message) {
  while (message != nullptr) std::exchange(message, message->next)->destroy();
}

}  // namespace

Mailbox::~Mailbox() {
  destroy_all(ordinary_.first);
  if (has_priority_queue_) destroy_all(extras_->priority.first);
}

Mailbox::Extras& Mailbox::extras() {
  if (extras_ == nullptr) extras_ = std::make_unique<Extras>();
  return *extras_;
}

void Mailbox::append(Signal* message) {
  Queue& queue = message->priority ? extras().priority : ordinary_;
  has_priority_queue_ |= message->priority;
  message->next = nullptr;
  *std::exchange(queue.end, &message->next) = message;
  if (is_root(*message)) add_root(*message);
  add_to_length(1);
}

void Mailbox::append_all(const SignalList& packed_messages) {
  *std::exchange(ordinary_.end, &packed_messages.last->next) = packed_messages.first;
  add_to_length(packed_messages.messages);
}

void Mailbox::remove_at(Queue& queue, Position position) {
  Signal* message = *position;
  *position = message->next;
  if (queue.end == &message->next) queue.end = position;
  if (extras_ != nullptr) move_markers(&message->next, position);
  if (is_root(*message)) {
    *message->link_to_root() = message->next_root();
    if (message->next_root() != nullptr) message->next_root()->link_to_root() = message->link_to_root();
  }
  peeked_priority_ = false;
  add_to_length(static_cast<uint32_t>(-1));
  message->destroy();
}

void Mailbox::move_markers(Position from, Position to) {
  const auto move = [from, to](Marker& marker) {
    if (marker.place.ordinary == from) marker.place.ordinary = to;
    if (marker.place.priority == from) marker.place.priority = to;
  };
  std::ranges::for_each(extras_->receive_markers, move);
  std::ranges::for_each(extras_->monitor_markers, move);
}

void Mailbox::mark_monitor(Term reference_number) {
  auto& markers = extras().monitor_markers;
  const Place place = end_place();
  if (markers.front().place.ordinary == place.ordinary && markers.front().place.priority == place.priority) return;
  std::shift_right(markers.begin(), markers.end(), 1);
  markers.front() = {place, reference_number};
}

size_t Mailbox::flush_monitor_message(Term reference_number) {
  rewind();
  if (extras_ != nullptr) {
    // References are numbered upwards, so the marker of an earlier monitor serves too.
    const auto* marker = std::ranges::find_if(extras_->monitor_markers, [&](const Marker& candidate) {
      return candidate.place.ordinary != nullptr &&
             candidate.reference_number.as_small() <= reference_number.as_small();
    });
    if (marker != extras_->monitor_markers.end()) move_cursor_to(marker->place);
  }
  size_t seen = 0;
  for (; has_unseen(); skip(), ++seen) {
    peeked_priority_ = has_unseen_priority();
    if (!is_monitor_message((*peeked_queue().cursor)->content, reference_number)) continue;
    remove();
    break;
  }
  rewind();
  return seen;
}

Mailbox::Marker* Mailbox::find_marker(Term reference_number) {
  if (extras_ == nullptr) return nullptr;
  for (Marker& marker : extras_->receive_markers) {
    if (marker.place.ordinary != nullptr && marker.reference_number.same_word(reference_number)) return &marker;
  }
  return nullptr;
}

Term Mailbox::reserve_marker() {
  if (length() == 0) return Term::nil();  // there is nothing to skip
  auto& markers = extras().receive_markers;
  size_t slot = 0;
  while (slot < markers.size() && markers[slot].place.ordinary != nullptr) ++slot;
  if (slot == markers.size()) slot = static_cast<size_t>(extras_->reserved) % markers.size();
  markers[slot] = {end_place(), Term::small(-++extras_->reserved)};
  return markers[slot].reference_number;
}

void Mailbox::bind_marker(Term marker, Term reference_number) {
  if (Marker* reserved = find_marker(marker)) reserved->reference_number = reference_number;
}

void Mailbox::use_marker(Term reference_number) {
  if (const Marker* marker = find_marker(reference_number)) move_cursor_to(marker->place);
}

void Mailbox::clear_marker(Term reference_number) {
  if (Marker* marker = find_marker(reference_number)) *marker = {};
}

void Mailbox::move_all_to(Heap& heap) {
  for (Signal& message : *this) examine(message, heap);
}

void Mailbox::visit_roots(RootVisitor& visitor) {
  for (Signal* message = roots_; message != nullptr; message = message->next_root()) {
    visitor.visit({&message->content, 1});
  }
}

}  // namespace clause
