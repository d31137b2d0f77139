// vm/jit/translate/receiving.cpp: the instructions of a receive.
#include "vm/context/receive.h"
#include "vm/jit/translate/translations.h"

namespace clause::jit {
namespace {

// It may handle signals, or report to a tracer, and either may ask where the process is.
Node* reading_stack(Builder& builder, NativeFunction function, const char* name, std::span<Node*> arguments = {}) {
  Node* node = builder.add(op::Helper{function, name, arguments, nullptr, /*reads_stack=*/true});
  node->traits |= kAllocates;
  return node;
}

void peek(Builder& builder, Position empty, Target target) {
  Arrivals unexamined = builder.arrivals();
  Node* examined = builder.add(op::PeekMessage{});
  examined->edge = builder.leave(unexamined);
  target.write(examined);
  builder.detour(unexamined, Heat::hot, [&] {
    Node* message = reading_stack(builder, peek_message, "peek_message");
    message->raises = true;  // it may stop the process, which no handler sees
    builder.require(op::IsMark{message}, false, empty);
    target.write(message);
  });
}

void suspend(Builder& builder, bool waits) {
  builder.add(op::Suspend{waits});
  builder.note_call();
}

void skip(Builder& builder) {
  Arrivals with_priority = builder.arrivals();
  Arrivals exhausted = builder.arrivals();
  Node* skipped = builder.add(op::SkipMessage{});
  skipped->edge = builder.leave(with_priority);
  builder.require(op::Exhausted{.counts_one = false}, false, exhausted);
  builder.detour(with_priority, Heat::cold, [&] {
    builder.helper(skip_message, "skip_message", {});
    builder.require(op::Exhausted{.counts_one = false}, false, exhausted);
  });
  builder.detour(exhausted, Heat::cold, [&] { suspend(builder, /*waits=*/false); });
}

void remove(Builder& builder) { reading_stack(builder, remove_message, "remove_message"); }

void wait(Builder& builder, Position again) {
  suspend(builder, /*waits=*/true);
  builder.continue_at(again);
}

void wait_with_timeout(Builder& builder, Position again, const Value& timeout) {
  Node* timed_out =
      builder.may_raise(reading_stack(builder, receive_timed_out, "timed_out", builder.terms({&timeout, 1})));
  builder.require(related(Relation::same_word, timed_out, builder.boolean(false)), builder.here().following());
  wait(builder, again);
}

void reserve(Builder& builder, Target marker) { marker.write(builder.helper(reserve_marker, "reserve_marker", {})); }

void bind(Builder& builder, const Value& marker, const Value& reference) {
  builder.helper(bind_marker, "bind_marker", builder.nodes({builder.term(marker), builder.term(reference)}));
}

void use(Builder& builder, const Value& reference) {
  builder.helper(use_marker, "use_marker", builder.terms({&reference, 1}));
}

void clear(Builder& builder, const Value& reference) {
  builder.helper(clear_marker, "clear_marker", builder.terms({&reference, 1}));
}

constexpr Translation kRows[] = {
    translation<Opcode::PeekMessage, peek>(),
    translation<Opcode::SkipMessage, skip>(),
    translation<Opcode::RemoveMessage, remove>(),
    translation<Opcode::Wait, wait>(),
    translation<Opcode::WaitTimeout, wait_with_timeout>(),
    translation<Opcode::ReserveMarker, reserve>(),
    translation<Opcode::BindMarker, bind>(),
    translation<Opcode::UseMarker, use>(),
    translation<Opcode::ClearMarker, clear>(),
};

}  // namespace

std::span<const Translation> receive_translations() { return kRows; }

}  // namespace clause::jit
