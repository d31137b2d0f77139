// vm/regex/long_match.cpp: the pool's job, and the turns that such jobs take.
//
// Threads: Turns is shared by the pool's threads; the rest is as the header says.
#include "vm/regex/long_match.h"

#include <condition_variable>
#include <cstring>
#include <deque>
#include <mutex>

#include "ports/blocking_pool.h"
#include "vm/data/bitstrings.h"
#include "vm/files/blocking_calls.h"
#include "vm/files/owned_bytes.h"
#include "vm/process/messages.h"
#include "vm/scheduler/scheduler.h"

namespace clause::regex {
namespace {

// A semaphore that serves its waiters in order, which the standard one does not promise.
class Turns {
public:
  explicit Turns(size_t count) : free_(count) {}

  void take() {
    std::unique_lock lock(mutex_);
    if (free_ > 0) {
      --free_;
      return;
    }
    Waiter self;
    waiters_.push_back(&self);
    self.wake.wait(lock, [&] { return self.has_turn; });
  }

  void give_back() {
    const std::lock_guard lock(mutex_);
    if (waiters_.empty()) {
      ++free_;
      return;
    }
    waiters_.front()->has_turn = true;
    waiters_.front()->wake.notify_one();
    waiters_.pop_front();
  }

private:
  struct Waiter {
    std::condition_variable wake;
    bool has_turn = false;
  };

  std::mutex mutex_;
  std::deque<Waiter*> waiters_;
  size_t free_;
};

// Never destroyed: the pool's threads outlive main().
Turns& turns() {
  static Turns& instance = *new Turns(Scheduler::all().size());
  return instance;
}

bool is_cancelled_after_others_turns() {
  turns().give_back();
  turns().take();
  return ports::is_blocking_job_cancelled();
}

// Gives the offsets of the match as a binary, or else its error.
Term run_job(Heap& heap, const Pattern& pattern, std::string_view subject, const MatchRequest& request) {
  Match match{.error = Match::kAbandoned};
  turns().take();
  if (!ports::is_blocking_job_cancelled()) match = pattern.match(subject, request, is_cancelled_after_others_turns);
  turns().give_back();
  if (match.error != 0) return Term::small(match.error);
  return make_binary(heap, {reinterpret_cast<const uint8_t*>(match.offsets.data()), match.offsets.size_bytes()});
}

}  // namespace

void start_long_match(Context& context, Pattern& pattern, Term subject, MatchRequest request) {
  // The interpreter and native code count steps differently, so the match is made in the way that it was begun.
  if (!pattern.is_native()) request.flags |= PCRE2_NO_JIT;
  submit_blocking(context, [shared = pattern.share(), bytes = *OwnedBytes::of(context, subject), request](Heap& heap) {
    return run_job(heap, *shared, bytes.view(), request);
  });
}

std::optional<Match> finish_long_match(Context& context, std::vector<size_t>& offsets) {
  const Term reply = take_reply(context);
  if (reply.is_small()) return Match{.error = static_cast<int>(reply.as_small())};
  if (!is_binary(reply)) return std::nullopt;
  const Binary bytes(reply);
  offsets.resize(bytes.size() / sizeof(size_t));
  std::memcpy(offsets.data(), bytes.data(), bytes.size());
  return Match{.offsets = offsets};
}

}  // namespace clause::regex
