// vm/erlang_ports/stream_port.cpp: turns the events of a descriptor or child into messages to the owner.
//
// Threads: under the port's lock, or before the port is open.
#include "vm/erlang_ports/stream_port.h"

#include "vm/data/lists.h"
#include "vm/data/posix_error.h"
#include "vm/erlang_ports/port_terms.h"
#include "vm/process/port_signals.h"

namespace clause {

using ports::StreamEvent;

StreamPort::StreamPort(const OpenRequest& request)
    : driver_(request.stream),
      name_(request.name),
      binary_(request.binary),
      stays_open_at_end_(request.stays_open_at_end) {}

int StreamPort::start(OpenRequest request) {
  if (request.target != OpenRequest::Target::descriptors) return driver_.open_child(std::move(request.child), waker());
  return driver_.open_descriptors(request.input_descriptor, request.output_descriptor, waker());
}

Term StreamPort::describe(Heap& heap) const { return string_from_bytes(heap, name_); }

Term StreamPort::os_pid() {
  const ports::Child* child = driver_.child();
  return child != nullptr ? Term::small(child->id()) : Port::os_pid();
}

bool StreamPort::deliver() {
  Heap scratch;
  ports::TaskBudget budget;
  const size_t room = room_in_mailbox(owner(), kMailboxLimit);
  for (size_t sent = 0; is_open() && !budget.exhausted(); ++sent) {
    const StreamEvent event = driver_.next_event(sent < room);
    if (event.kind == StreamEvent::Kind::held_back) wait_for_owner();
    if (event.kind == StreamEvent::Kind::held_back || event.kind == StreamEvent::Kind::none) break;
    budget.charge_message(event.frame.payload.size());
    act_on(scratch, event);
  }
  driver_.settle();
  return is_open() && budget.exhausted();
}

void StreamPort::act_on(Heap& scratch, const StreamEvent& event) {
  const auto tell_owner = [&](Term news) { tell(owner(), scratch.tuple(id(), news)); };
  switch (event.kind) {
    case StreamEvent::Kind::data: tell_owner(scratch.tuple("data"_atom, data_term(scratch, event.frame))); break;
    case StreamEvent::Kind::error_data:
      tell_owner(scratch.tuple("stderr"_atom, data_term(scratch, event.frame)));
      break;
    case StreamEvent::Kind::passive: tell_owner("passive"_atom); break;
    case StreamEvent::Kind::exit_status:
      tell_owner(scratch.tuple("exit_status"_atom, Term::small(event.number)));
      break;
    case StreamEvent::Kind::end_of_input:
      if (stays_open_at_end_) {
        tell_owner("eof"_atom);
      } else {
        close("normal"_atom);
      }
      break;
    case StreamEvent::Kind::finished: close("normal"_atom); break;
    case StreamEvent::Kind::failure: close(posix_error(static_cast<int>(event.number))); break;
    case StreamEvent::Kind::none:
    case StreamEvent::Kind::held_back: break;
  }
}

Term StreamPort::data_term(Heap& heap, const ports::Frame& frame) const {
  const Term data = make_port_data(heap, frame.payload, binary_);
  if (frame.line_end == ports::LineEnd::none) return data;
  return heap.tuple(frame.line_end == ports::LineEnd::eol ? "eol"_atom : "noeol"_atom, data);
}

}  // namespace clause
