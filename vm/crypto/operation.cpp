// vm/crypto/operation.cpp: what an operation does when its work is slow, or its input a long list.
//
// Threads: see the header.
#include "vm/crypto/operation.h"

#include "ports/blocking_pool.h"
#include "vm/data/lists.h"

namespace clause::crypto::detail {

Result compute_on_pool(Context& context, BlockingWork work) {
  return run_blocking(context, [work = std::move(work)](Heap& heap) {
    try {
      return work(heap);
    } catch (const Failure& failure) {
      return failure.to_term(heap);
    }
  });
}

Result retry_with_binary(Context& context, const char* name, std::span<const Term> arguments, Term list) {
  ListBuilder before(context.heap);
  ListBuilder after(context.heap);
  bool is_past = false;
  for (const Term argument : arguments) {
    if (!is_past && argument.same_word(list)) {
      is_past = true;
    } else {
      (is_past ? after : before).push(argument);
    }
  }
  return context.tail_call("clause_crypto"_atom, "retry_with_binary"_atom,
                           {intern(name), before.finish(), list, after.finish()});
}

void fail_if_cancelled() { require(!ports::is_blocking_job_cancelled(), "Cancelled"); }

}  // namespace clause::crypto::detail
