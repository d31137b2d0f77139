// ports/child.cpp: the table of running children, and the reaper that empties it.
//
// One descriptor reports the end of every child, so that a port needs none beyond its pipes.
// Threads: any starts and signals, and the I/O thread reaps, all under the reaper's mutex but for the launch itself.
#include "ports/child.h"

#include <cerrno>
#include <csignal>
#include <mutex>
#include <unordered_map>

#include "ports/reactor.h"
#include "ports/watch.h"

namespace clause::ports {

class Reaper final : public Waiter, public std::enable_shared_from_this<Reaper> {
public:
  static Reaper& instance() {
    static auto* const reaper = new std::shared_ptr<Reaper>(std::make_shared<Reaper>());
    return **reaper;
  }

  std::shared_ptr<Child> start(const system::Launch& launch, std::function<void()> when_ended, int& error) {
    std::unique_lock lock(mutex_);
    error = listen();
    if (error != 0) return nullptr;
    ++launches_;
    lock.unlock();

    const pid_t id = system::launch(launch);
    error = id < 0 ? errno : 0;
    auto child = id < 0 ? nullptr : std::make_shared<Child>(id, std::move(when_ended));

    lock.lock();
    --launches_;
    if (child) running_[id] = child;
    if (std::exchange(postponed_, false)) post_to_reactor([this] { reap_all(); });
    return child;
  }

  bool signal_group(Child& child, int number) {
    const std::lock_guard lock(mutex_);
    if (!child.status()) {
      // Where vfork is emulated by fork, the child may not have made its group yet.
      return kill(-child.id(), number) == 0 || kill(child.id(), number) == 0;
    }
    if (child.survivors_ && !child.survivors_->signal(number)) child.survivors_.reset();
    return child.survivors_.has_value();
  }

  void observe(void (*observer)()) { observer_.store(observer); }
  void leave_others() { leaves_others_ = true; }

private:
  int listen() {
    if (notifier_) return 0;
    UniqueDescriptor descriptor = system::open_child_notifier();
    if (!descriptor) return errno;
    int error = 0;
    notifier_ = Watch::adopt(std::move(descriptor), error);
    if (notifier_) notifier_->when_readable(shared_from_this());
    return error;
  }

  void ready() override {
    system::clear_child_notifier(notifier_->descriptor());
    reap_all();
    if (const auto observer = observer_.load()) observer();
    notifier_->when_readable(shared_from_this());
  }

  // The system names only one ended child at a time. If that is not to be reaped, each of the others must be asked.
  std::optional<pid_t> find_ended() {
    const std::optional<pid_t> first = system::find_ended_child();
    if (!first || !leaves_others_) return first;
    const std::lock_guard lock(mutex_);
    if (running_.contains(*first)) return first;
    postponed_ = postponed_ || launches_ > 0;
    for (const auto& [id, child] : running_) {
      if (system::find_ended_child(id)) return id;
    }
    return std::nullopt;
  }

  void reap_all() {
    while (const std::optional<pid_t> id = find_ended()) {
      std::unique_lock lock(mutex_);
      const auto entry = running_.extract(*id);
      if (!entry && launches_ > 0) {
        postponed_ = true;  // It may have ended before its starter could record it.
        return;
      }
      const std::shared_ptr<Child> child = entry ? entry.mapped().lock() : nullptr;
      if (!child) {
        system::reap_child(*id);
        continue;
      }
      child->survivors_.emplace(*id);
      const int status = system::reap_child(*id);
      // Before the status is known, so that whoever has it finds the group's descriptor closed.
      if (!child->survivors_->signal(0)) child->survivors_.reset();
      child->status_.store(status);
      lock.unlock();
      child->when_ended_();
    }
  }

  std::mutex mutex_;                 // Guards the next four members.
  std::shared_ptr<Watch> notifier_;  // Set once.
  std::unordered_map<pid_t, std::weak_ptr<Child>> running_;
  int launches_ = 0;
  bool postponed_ = false;
  std::atomic<void (*)()> observer_{nullptr};
  std::atomic<bool> leaves_others_{false};
};

std::shared_ptr<Child> Child::start(const system::Launch& launch, std::function<void()> when_ended, int& error) {
  return Reaper::instance().start(launch, std::move(when_ended), error);
}

void Child::observe_all(void (*observer)()) { Reaper::instance().observe(observer); }

void Child::leave_others_unreaped() { Reaper::instance().leave_others(); }

std::optional<int> Child::status() const {
  const int status = status_.load();
  return status == kRunning ? std::nullopt : std::optional(status);
}

bool Child::signal_group(int number) { return Reaper::instance().signal_group(*this, number); }

}  // namespace clause::ports
