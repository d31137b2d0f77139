// vm/process/signal.cpp: making and freeing signals.
//
// Threads: any. Each scheduler keeps the small blocks that it frees for its own next signals.
#include "vm/process/signal.h"

#include "vm/scheduler/scheduler.h"

namespace clause {
namespace {

constexpr size_t kClassBytes = 32;
constexpr size_t kSizeClasses = 16;
constexpr uint8_t kUncached = 0;

#ifdef __SANITIZE_ADDRESS__
constexpr size_t kMaxSpareBytes = 0;  // so that the sanitizer sees every free
#else
constexpr size_t kMaxSpareBytes = size_t{1} << 20;
#endif

struct SpareSignals {
  Signal* first[kSizeClasses];
  size_t bytes;
};
constinit thread_local SpareSignals spare{};

Signal* allocate(size_t extra_bytes) {
  const size_t bytes = sizeof(Signal) + extra_bytes;
  const size_t size_class = (bytes + kClassBytes - 1) / kClassBytes;
  if (size_class >= kSizeClasses) return new (::operator new(bytes)) Signal{.size_class = kUncached};
  void* block = spare.first[size_class];
  if (block != nullptr) {
    spare.first[size_class] = spare.first[size_class]->next;
    spare.bytes -= size_class * kClassBytes;
  } else {
    block = ::operator new(size_class * kClassBytes);
  }
  return new (block) Signal{.size_class = static_cast<uint8_t>(size_class)};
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
  // Other threads come and go, and would leak what they kept.
  if (size_class == kUncached || spare.bytes >= kMaxSpareBytes || Scheduler::current() == nullptr) {
    ::operator delete(this);
    return;
  }
  next = std::exchange(spare.first[size_class], this);
  spare.bytes += size_class * kClassBytes;
}

}  // namespace clause
