// ports/reactor.cpp: Asio's loop, which the I/O thread runs unless schedulers poll it.
//
// Threads: the io_context is shared by all.
#include "ports/reactor.h"

#include <asio/post.hpp>
#include <asio/steady_timer.hpp>
#include <atomic>
#include <mutex>

#include "ports/reactor_context.h"
#include "ports/reactor_polling.h"
#include "ports/threads.h"

namespace clause::ports {
namespace {

// Never destroyed: the thread is still waiting on it when the program exits.
std::atomic<asio::io_context*> running_context{nullptr};

size_t run_due_callbacks(asio::io_context& io) {
  constexpr size_t kMostAtOnce = 256;
  size_t count = 0;
  while (count < kMostAtOnce && io.poll_one() != 0) ++count;
  return count;
}

// Decides who runs the loop. Only one thread does at a time, so no two callbacks overlap.
class Loop {
public:
  [[noreturn]] void serve(asio::io_context& io) {
    name_this_thread("clause-io");
    io.get_executor().on_work_started();
    for (;; stand_by()) {
      run_until_wanted(io);
      if (Waker* const volunteer = volunteer_.exchange(nullptr)) volunteer->wake();
    }
  }

  void offer() { change(State::serving, State::wanted); }

  void poll(asio::io_context& io, bool is_idle) {
    if (!is_standing_by(state_.load(std::memory_order_relaxed))) return;
    const std::unique_lock lock(running_, std::try_to_lock);
    if (!lock) return;
    if (run_due_callbacks(io) != 0 || is_idle) change(State::standing_by, State::polled);
  }

  void hand_back() {
    if (state_.load(std::memory_order_relaxed) == State::serving || has_waiter_) return;
    if (is_standing_by(state_.exchange(State::serving))) handed_back_.post();
  }

  // If the I/O thread has stood down already, it may have missed the volunteer.
  void volunteer(Waker& scheduler) {
    volunteer_ = &scheduler;
    offer();
    if (is_standing_by(state_)) hand_back();
  }

  // The I/O thread sets the state and then reads `has_waiter_`, and this does the opposite. So a wait that it would
  // have to sit out is either refused or interrupted.
  bool begin_wait() {
    if (!is_standing_by(state_.load(std::memory_order_relaxed)) || !running_.try_lock()) return false;
    has_waiter_ = true;
    change(State::standing_by, State::polled);
    if (is_standing_by(state_)) return true;
    end_wait();
    return false;
  }

  void end_wait() {
    has_waiter_ = false;
    running_.unlock();
  }

private:
  enum class State : uint8_t {
    serving,      // the I/O thread runs the loop
    wanted,       // the same, but a scheduler has offered to
    standing_by,  // schedulers do
    polled,       // the same, and one has since the I/O thread last looked
  };

  // A scheduler may start on something long without notice, so events can wait for twice this time.
  static constexpr std::chrono::milliseconds kCheckInterval{1};

  static bool is_standing_by(State state) { return state >= State::standing_by; }

  // It reads first, since every idle scheduler keeps calling this.
  bool change(State from, State to) {
    return state_.load(std::memory_order_relaxed) == from && state_.compare_exchange_strong(from, to);
  }

  void run_until_wanted(asio::io_context& io) {
    if (has_waiter_) ReactorWait::interrupt();
    const std::lock_guard lock(running_);
    do {
      io.run_one();
    } while (!change(State::wanted, State::standing_by));
  }

  // A post that comes too late for this wait only cuts the next one short.
  void stand_by() {
    do {
      handed_back_.wait_for(kCheckInterval);
    } while (change(State::polled, State::standing_by));
    state_ = State::serving;
  }

  std::atomic<State> state_{State::serving};
  std::mutex running_;
  std::atomic<bool> has_waiter_{false};  // a scheduler holds `running_`, and may be asleep
  std::atomic<Waker*> volunteer_{nullptr};
  Semaphore handed_back_;
};

Loop& loop() {
  static Loop& instance = *new Loop;  // never destroyed either
  return instance;
}

bool has_started() { return running_context.load(std::memory_order_acquire) != nullptr; }

}  // namespace

asio::io_context& reactor_context() { return *running_context.load(std::memory_order_acquire); }

int start_reactor() {
  if (has_started()) return 0;
  static std::mutex starting;
  const std::lock_guard lock(starting);
  if (has_started()) return 0;
  try {
    auto io = std::make_unique<asio::io_context>();
    // Makes Asio open its own descriptors now, while a failure can still be reported.
    const asio::steady_timer first_object(*io);
    if (!start_background_thread([context = io.get()] { loop().serve(*context); })) return EAGAIN;
    running_context.store(io.release(), std::memory_order_release);
    return 0;
  } catch (const std::system_error& failure) {
    return failure.code().value();
  }
}

void poll_reactor_while_idle() {
  if (has_started()) loop().poll(reactor_context(), /*is_idle=*/true);
}

void poll_reactor_while_busy() {
  if (has_started()) loop().poll(reactor_context(), /*is_idle=*/false);
}

void offer_to_poll_reactor() {
  if (has_started()) loop().offer();
}

void stop_polling_reactor() {
  if (has_started()) loop().hand_back();
}

void offer_to_wait_in_reactor(Waker& scheduler) {
  if (has_started()) loop().volunteer(scheduler);
}

ReactorWait::ReactorWait() : is_granted_(has_started() && loop().begin_wait()) {}

ReactorWait::~ReactorWait() {
  if (is_granted_) loop().end_wait();
}

// A backlog must reach the run queue, where other schedulers can share it.
void ReactorWait::wait_for(std::chrono::milliseconds time) {
  if (reactor_context().run_one_for(time) != 0) run_due_callbacks(reactor_context());
}

// A callback needs none, since the wait ends with it.
void ReactorWait::interrupt() {
  if (!reactor_context().get_executor().running_in_this_thread()) asio::post(reactor_context(), [] {});
}

bool post_to_reactor(std::function<void()> job) {
  if (start_reactor() != 0) return false;
  asio::post(reactor_context(), std::move(job));
  return true;
}

bool post_to_reactor_after(std::chrono::microseconds delay, std::function<void()> job) {
  if (start_reactor() != 0) return false;
  auto timer = std::make_shared<asio::steady_timer>(reactor_context(), delay);
  timer->async_wait([timer, job = std::move(job)](const asio::error_code&) { job(); });
  return true;
}

}  // namespace clause::ports
