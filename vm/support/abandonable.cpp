// vm/support/abandonable.cpp: each thread's timer, and the handler of its ticks.
//
// Threads: all state is shared only between a thread and its own signal handler.
#include "vm/support/abandonable.h"

#include <pthread.h>
#include <unistd.h>

#include <atomic>
#include <csetjmp>
#include <csignal>
#include <ctime>
#include <memory>

namespace clause {
namespace {

constexpr int kTickSignal = SIGVTALRM;
// A call is first tested at its second tick, so it has had at least this long.
constexpr itimerspec kOneTick{.it_interval = {}, .it_value = {.tv_sec = 0, .tv_nsec = 4'000'000}};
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
  timer_t timer{};
  SeenByHandler<StopTest> must_stop;  // null between calls
  SeenByHandler<bool> call_has_seen_tick;
  SeenByHandler<bool> is_put_off;
  SeenByHandler<bool> timer_is_set;
};

constinit thread_local Watch watch;

void set_timer() {
  watch.timer_is_set.set(true);
  timer_settime(watch.timer, 0, &kOneTick, nullptr);
}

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
    const stack_t stack{.ss_sp = stack_.get(), .ss_flags = 0, .ss_size = kHandlerStackBytes};
    sigaltstack(&stack, &earlier_stack_);
    struct sigaction action{};
    action.sa_handler = on_tick;
    // Without SA_NODEFER, the jump would leave the signal blocked.
    action.sa_flags = SA_ONSTACK | SA_RESTART | SA_NODEFER;
    sigaction(kTickSignal, &action, nullptr);
    mask_ticks(SIG_UNBLOCK);

    sigevent event{};
    event.sigev_notify = SIGEV_THREAD_ID;
    event.sigev_signo = kTickSignal;
    event._sigev_un._tid = gettid();
    has_timer_ = timer_create(CLOCK_THREAD_CPUTIME_ID, &event, &watch.timer) == 0;
  }
  Ticker(const Ticker&) = delete;
  Ticker& operator=(const Ticker&) = delete;

  ~Ticker() {
    mask_ticks(SIG_BLOCK);
    if (has_timer_) timer_delete(watch.timer);
    sigaltstack(&earlier_stack_, nullptr);
  }

  void start() const {
    if (has_timer_) set_timer();
  }

private:
  std::unique_ptr<std::byte[]> stack_ = std::make_unique_for_overwrite<std::byte[]>(kHandlerStackBytes);
  stack_t earlier_stack_{};
  bool has_timer_ = false;
};

void start_ticking() {
  thread_local const Ticker ticker;
  ticker.start();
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
