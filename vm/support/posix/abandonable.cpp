// vm/support/posix/abandonable.cpp: each thread's timer, and the handler of its ticks.
//
// Threads: all state is shared only between a thread and its own signal handler.
#include "vm/support/abandonable.h"

#include <pthread.h>

#include <atomic>
#include <csetjmp>
#include <csignal>
#include <memory>

#include "vm/support/posix/tick_timer.h"

namespace clause {
namespace {

constexpr int kTickSignal = SIGVTALRM;
constexpr size_t kHandlerStackBytes = size_t{64} << 10;

// A variable that the handler may see at any instruction. Unlike an ordinary atomic, it costs no processor fence.
template <class Value>
class SeenByHandler {
public:
  Value get() const { return value_.load(std::memory_order_relaxed); }
  void set(Value value) {
    std::atomic_signal_fence(std::memory_order_seq_cst);
    value_.store(value, std::memory_order_relaxed);
    std::atomic_signal_fence(std::memory_order_seq_cst);
  }

private:
  std::atomic<Value> value_{};
};

struct Watch {
  sigjmp_buf way_out{};
  TickTimer* timer = nullptr;
  SeenByHandler<StopTest> must_stop;  // null between calls
  SeenByHandler<bool> call_has_seen_tick;
  SeenByHandler<bool> is_put_off;
  SeenByHandler<bool> timer_is_set;
};

constinit thread_local Watch watch;

void set_timer() {
  watch.timer_is_set.set(true);
  set_tick_timer(*watch.timer);
}

// A call is first tested at its second tick, so it has had at least one whole tick.
void on_tick(int /*signal*/) {
  watch.timer_is_set.set(false);
  const StopTest must_stop = watch.must_stop.get();
  if (must_stop == nullptr) return;
  if (watch.call_has_seen_tick.get() && !watch.is_put_off.get() && must_stop()) siglongjmp(watch.way_out, 1);
  watch.call_has_seen_tick.set(true);
  set_timer();
}

void mask_ticks(int how) {
  sigset_t ticks;
  sigemptyset(&ticks);
  sigaddset(&ticks, kTickSignal);
  pthread_sigmask(how, &ticks, nullptr);
}

// The last tick comes after the call, when native code may be running on a process's stack, which has no room for a
// signal's frame. So the handler has a stack of its own.
class Ticker {
public:
  Ticker() {
    stack_t stack{};
    stack.ss_sp = stack_.get();
    stack.ss_size = kHandlerStackBytes;
    sigaltstack(&stack, &earlier_stack_);
    struct sigaction action{};
    action.sa_handler = on_tick;
    // Without SA_NODEFER, the jump would leave the signal blocked.
    action.sa_flags = SA_ONSTACK | SA_RESTART | SA_NODEFER;
    sigaction(kTickSignal, &action, nullptr);
    mask_ticks(SIG_UNBLOCK);
    watch.timer = create_tick_timer();
  }
  Ticker(const Ticker&) = delete;
  Ticker& operator=(const Ticker&) = delete;

  ~Ticker() {
    mask_ticks(SIG_BLOCK);
    if (watch.timer != nullptr) destroy_tick_timer(watch.timer);
    sigaltstack(&earlier_stack_, nullptr);
  }

private:
  std::unique_ptr<std::byte[]> stack_ = std::make_unique_for_overwrite<std::byte[]>(kHandlerStackBytes);
  stack_t earlier_stack_{};
};

void start_ticking() {
  thread_local const Ticker ticker;
  if (watch.timer != nullptr) set_timer();
}

}  // namespace

CallEnd run_abandonable(StopTest must_stop, void (*work)(void*), void* state) {
  if (sigsetjmp(watch.way_out, /*savemask=*/0) != 0) {
    watch.must_stop.set(nullptr);
    return CallEnd::abandoned;
  }
  watch.call_has_seen_tick.set(false);
  watch.must_stop.set(must_stop);
  if (must_stop != nullptr && !watch.timer_is_set.get()) start_ticking();
  work(state);
  watch.must_stop.set(nullptr);
  return watch.call_has_seen_tick.get() ? CallEnd::after_tick : CallEnd::before_tick;
}

AbandoningPutOff::AbandoningPutOff() { watch.is_put_off.set(true); }

AbandoningPutOff::~AbandoningPutOff() { watch.is_put_off.set(false); }

}  // namespace clause
