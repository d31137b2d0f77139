// vm/nif/deferred.cpp: the tasks that run deferred actions.
//
// Threads: see the header.
#include "vm/nif/deferred.h"

#include <memory>
#include <mutex>
#include <vector>

#include "vm/scheduler/scheduler.h"

namespace clause::nif {
namespace {

class Queue final : public PortTask {
public:
  void add(std::function<void()> action) {
    {
      const std::lock_guard lock(mutex_);
      actions_.push_back(std::move(action));
    }
    schedule();
  }

private:
  // Takes them all, or a process that drops resources could outrun their destructors.
  bool run() override {
    std::unique_lock lock(mutex_);
    const auto actions = std::exchange(actions_, {});
    lock.unlock();
    for (const std::function<void()>& action : actions) action();
    return false;
  }

  std::mutex mutex_;
  std::vector<std::function<void()>> actions_;
};

using SharedAction = std::shared_ptr<const std::function<void()>>;

class Errand final : public PortTask {
public:
  static void send(Scheduler& scheduler, SharedAction action) {
    auto* errand = new Errand(scheduler, std::move(action));
    errand->schedule_on(scheduler);
    errand->release();
  }

private:
  Errand(Scheduler& scheduler, SharedAction action) : scheduler_(scheduler), action_(std::move(action)) {}

  bool run() override {
    if (Scheduler::current() == &scheduler_) {
      (*action_)();
    } else {
      send(scheduler_, action_);  // another scheduler has taken the task
    }
    return false;
  }

  Scheduler& scheduler_;
  const SharedAction action_;
};

}  // namespace

void defer(std::function<void()> action) {
  static auto* const queue = new Queue;
  queue->add(std::move(action));
}

void run_on_each_scheduler(std::function<void()> action) {
  const auto shared = std::make_shared<const std::function<void()>>(std::move(action));
  for (Scheduler& scheduler : Scheduler::with_spares()) {
    if (scheduler.has_thread()) Errand::send(scheduler, shared);
  }
}

}  // namespace clause::nif
