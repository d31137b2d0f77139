// ports/posix/child.cpp: the table of running children, and the reaper that empties it.
//
// One descriptor reports the end of every child, so that a port needs none beyond its pipes.
// Threads: any starts and signals, and the I/O thread reaps, all under the reaper's mutex but for the launch itself.
#include "ports/child.h"

#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <mutex>
#include <unordered_map>

#include "ports/descriptors.h"
#include "ports/posix/calls.h"
#include "ports/posix/extensions.h"
#include "ports/reactor.h"

namespace clause::ports {
namespace {

// A child that has ended and not been reaped.
std::optional<pid_t> find_ended_child(std::optional<pid_t> only = std::nullopt) {
  siginfo_t info{};
  const auto id = static_cast<id_t>(only.value_or(0));
  const bool has_failed = waitid(only ? P_PID : P_ALL, id, &info, WEXITED | WNOHANG | WNOWAIT) != 0;
  return has_failed || info.si_pid == 0 ? std::nullopt : std::optional(info.si_pid);
}

int reap_child(pid_t child) {
  int status = 0;
  waitpid(child, &status, 0);
  return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}

// The group of a child that is about to be reaped, after which its id is free for reuse.
class OrphanedGroup {
public:
  explicit OrphanedGroup(pid_t leader) : leader_(leader), handle_(posix::open_group_handle(leader)) {}

  // Returns false if the group has no member left.
  bool signal(int number) const {
    const int error = handle_ ? posix::signal_group_by_handle(handle_.get(), number) : ENOTSUP;
    if (error != ENOTSUP) return error == 0;
    // An id is not reused while its group has members, so a process that has it proves that ours is gone.
    const bool reused = kill(leader_, 0) == 0 || errno != ESRCH;
    return !reused && kill(-leader_, number) == 0;
  }

private:
  pid_t leader_;
  UniqueDescriptor handle_;
};

std::mutex reaper_mutex;

class PosixChild final : public Child {
public:
  PosixChild(pid_t id, std::function<void()> when_ended) : Child(id, std::move(when_ended)) {}

  bool signal_group(OsSignal signal) override {
    send(posix::number_of(signal));
    return true;
  }
  void ask_group_to_end() override { send(SIGTERM); }
  bool group_has_members() override { return send(0); }

  void reap(std::unique_lock<std::mutex> lock) {
    survivors_.emplace(pid());
    const int status = reap_child(pid());
    // Before the status is known, so that whoever has it finds the group's descriptor closed.
    if (!survivors_->signal(0)) survivors_.reset();
    set_status(status);
    lock.unlock();
    report_end();
  }

private:
  pid_t pid() const { return static_cast<pid_t>(id()); }

  // Returns false if the group has no member left.
  bool send(int number) {
    const std::lock_guard lock(reaper_mutex);
    // Where vfork is emulated by fork, the child may not have made its group yet.
    if (!status()) return kill(-pid(), number) == 0 || kill(pid(), number) == 0;
    if (survivors_ && !survivors_->signal(number)) survivors_.reset();
    return survivors_.has_value();
  }

  std::optional<OrphanedGroup> survivors_;  // Guarded by the reaper's mutex.
};

class Reaper final : public Waiter, public std::enable_shared_from_this<Reaper> {
public:
  static Reaper& instance() {
    static auto* const reaper = new std::shared_ptr<Reaper>(std::make_shared<Reaper>());
    return **reaper;
  }

  std::shared_ptr<Child> start(const Launch& launch, std::function<void()> when_ended, int& error) {
    std::unique_lock lock(reaper_mutex);
    error = listen();
    if (error != 0) return nullptr;
    ++launches_;
    lock.unlock();

    const pid_t id = posix::launch(launch);
    error = id < 0 ? errno : 0;
    auto child = id < 0 ? nullptr : std::make_shared<PosixChild>(id, std::move(when_ended));

    lock.lock();
    --launches_;
    if (child) running_[id] = child;
    if (std::exchange(postponed_, false)) post_to_reactor([this] { reap_all(); });
    return child;
  }

  void observe(void (*observer)()) {
    observer_.store(observer);
    const std::lock_guard lock(reaper_mutex);
    listen();
  }

  void leave_others() { leaves_others_ = true; }

private:
  int listen() {
    if (notifier_) return 0;
    UniqueDescriptor descriptor = posix::open_child_notifier();
    if (!descriptor) return errno;
    int error = 0;
    notifier_ = Watch::adopt(std::move(descriptor), error);
    if (notifier_) notifier_->when_readable(shared_from_this());
    return error;
  }

  void ready() override {
    std::array<char, 1024> notices;  // NOLINT(*-member-init): only what is read is used
    const auto size = static_cast<size_t>(std::max<int64_t>(notifier_->read_some(notices), 0));
    const auto observer = observer_.load();
    const bool is_observed = observer != nullptr && tells_of_others(std::span(notices).first(size));
    reap_all();
    if (is_observed) observer();
    notifier_->when_readable(shared_from_this());
  }

  bool tells_of_others(std::span<const char> notices) {
    const std::lock_guard lock(reaper_mutex);
    const std::vector<pid_t> reaped = std::exchange(reaped_since_notices_, {});
    const auto is_other = [&](pid_t id) {
      return id == 0 || (launches_ == 0 && !running_.contains(id) && std::ranges::count(reaped, id) == 0);
    };
    return std::ranges::any_of(posix::children_in_notices(notices), is_other);
  }

  // The system names only one ended child at a time. If that is not to be reaped, each of the others must be asked.
  std::optional<pid_t> find_ended() {
    const std::optional<pid_t> first = find_ended_child();
    if (!first || !leaves_others_) return first;
    const std::lock_guard lock(reaper_mutex);
    if (running_.contains(*first)) return first;
    postponed_ = postponed_ || launches_ > 0;
    for (const auto& [id, child] : running_) {
      if (find_ended_child(id)) return id;
    }
    return std::nullopt;
  }

  void reap_all() {
    while (const std::optional<pid_t> id = find_ended()) {
      std::unique_lock lock(reaper_mutex);
      const auto entry = running_.extract(*id);
      if (!entry && launches_ > 0) {
        postponed_ = true;  // It may have ended before its starter could record it.
        return;
      }
      if (entry && observer_.load() != nullptr) reaped_since_notices_.push_back(*id);
      if (const std::shared_ptr<PosixChild> child = entry ? entry.mapped().lock() : nullptr) {
        child->reap(std::move(lock));
      } else {
        reap_child(*id);
      }
    }
  }

  // The reaper's mutex guards the next five members.
  std::shared_ptr<Watch> notifier_;  // Set once.
  std::unordered_map<pid_t, std::weak_ptr<PosixChild>> running_;
  std::vector<pid_t> reaped_since_notices_;  // The notice of one may still be unread.
  int launches_ = 0;
  bool postponed_ = false;
  std::atomic<void (*)()> observer_{nullptr};
  std::atomic<bool> leaves_others_{false};
};

}  // namespace

int ChildPipe::open(Direction direction) {
  posix::Pipe pipe;
  int error = posix::open_pipe(pipe);
  if (error != 0) return error;
  const bool we_write = direction == Direction::to_child;
  theirs = std::move(we_write ? pipe.read_end : pipe.write_end);
  if (theirs.get() <= Launch::kLastChildStream) {
    // Here rather than in the child, which could not report a lack of descriptors.
    UniqueDescriptor moved(fcntl(theirs.get(), F_DUPFD_CLOEXEC, Launch::kLastChildStream + 1));
    if (!moved) return errno;
    theirs = std::move(moved);
  }
  UniqueDescriptor& our_end = we_write ? pipe.write_end : pipe.read_end;
  system::set_blocking(our_end.get(), false);
  ours = Watch::adopt(std::move(our_end), error);
  return error;
}

std::shared_ptr<Child> Child::start(Launch launch, std::function<void()> when_ended, int& error) {
  if (launch.command) {
    launch.file = "/bin/sh";
    launch.arguments = {launch.file, "-c", "exec " + *launch.command};
  }
  error = access(launch.file.c_str(), X_OK) == 0 ? 0 : errno;
  return error == 0 ? Reaper::instance().start(launch, std::move(when_ended), error) : nullptr;
}

void Child::observe_others(void (*observer)()) { Reaper::instance().observe(observer); }

void Child::leave_others_unreaped() { Reaper::instance().leave_others(); }

}  // namespace clause::ports
