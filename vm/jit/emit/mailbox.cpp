// vm/jit/emit/mailbox.cpp: a receive's way past the messages that it has seen before, as context/receive.h describes
// it.
#include "vm/context/receive.h"
#include "vm/jit/emit/emitter.h"

namespace clause::jit {
namespace {

Address cursor() { return {kConvention.context, mailbox_layout().cursor}; }

// Leaves its address, or null, in the first scratch register.
void load_next_message(Emitter& emitter) {
  Assembler& code = emitter.code;
  const Address has_priority_queue{kConvention.context, mailbox_layout().has_priority_queue};
  code.branch(Condition::not_equal, has_priority_queue, Width::bits8, 0, emitter.failure());
  code.load(emitter.scratch, cursor());
  code.load(emitter.scratch, {emitter.scratch});
}

}  // namespace

void emit(Emitter& emitter, const op::PeekMessage& /*operation*/) {
  Assembler& code = emitter.code;
  const Register message = emitter.scratch;
  load_next_message(emitter);
  code.branch(Condition::equal, message, 0, emitter.failure());
  code.branch(Condition::not_equal, {message, mailbox_layout().is_packed}, Width::bits8, 0, emitter.failure());
  code.load(emitter.result(), {message, mailbox_layout().content});
}

void emit(Emitter& emitter, const op::SkipMessage& /*operation*/) {
  load_next_message(emitter);
  emitter.code.store(cursor(), emitter.scratch);
  emitter.code.operate(Alu::subtract, kConvention.reductions, kConvention.reductions, 1);
}

}  // namespace clause::jit
