// vm/process/signal.cpp: making and freeing signals.
//
// Threads: any.
#include "vm/process/signal.h"

#include <algorithm>

#include "vm/memory/memory_limit.h"
#include "vm/memory/small_blocks.h"
#include "vm/memory/usage.h"

namespace clause {
namespace {

constexpr size_t kClassBytes = 32;

Signal* allocate(size_t extra_bytes) {
  const size_t size_class = (sizeof(Signal) + extra_bytes + kClassBytes - 1) / kClassBytes;
  claim_memory(size_class * kClassBytes);
  auto* signal = new (SmallBlocks::allocate(size_class * kClassBytes))
      Signal{.size_class = static_cast<uint32_t>(std::min<size_t>(size_class, UINT32_MAX))};
  Usage::add(Usage::Purpose::processes, signal->size_class * kClassBytes);
  return signal;
}

Signal* address(Signal* signal, Signal::Kind kind, Term from, Term number) {
  signal->kind = kind;
  signal->from = from;
  signal->number = number;
  return signal;
}

}  // namespace

Signal* Signal::create(Kind kind, Term from, Term number) { return address(allocate(0), kind, from, number); }

Signal* Signal::create(Kind kind, Term from, Term number, Term content, Literals literals) {
  if (content.is_immediate()) {
    Signal* signal = create(kind, from, number);
    signal->content = content;
    return signal;
  }
  const size_t words = copied_size(content, literals);
  // One word more, since a read of a bitstring may run past its end.
  Signal* signal = allocate(sizeof(PackedTerm) + (words + 1) * sizeof(Term));
  signal->content = (new (signal + 1) PackedTerm(content, words, literals))->term();
  signal->packed = true;
  return address(signal, kind, from, number);
}

Signal* Signal::with_callback(Callback callback) {
  Signal* signal = allocate(sizeof(Callback));
  new (signal + 1) Callback(std::move(callback));
  signal->kind = Kind::callback;
  return signal;
}

void Signal::destroy() {
  if (packed) packed_term().~PackedTerm();
  if (kind == Kind::callback) callback().~Callback();
  Usage::subtract(Usage::Purpose::processes, size_class * kClassBytes);
  SmallBlocks::free(this, size_class * kClassBytes);
}

}  // namespace clause
