// ports/doomed_group.cpp: the set of groups that are yet to be ended, and the steps that end one.
//
// Threads: any. The set's mutex is taken before the reaper's, and may be taken under a port's lock.
#include "ports/doomed_group.h"

#include <algorithm>
#include <condition_variable>
#include <mutex>
#include <set>
#include <thread>

#include "ports/reactor.h"

namespace clause::ports {
namespace {

using Groups = std::set<std::shared_ptr<DoomedGroup>>;
using std::chrono::microseconds;

// Nothing reports that a group has emptied, so it is asked, less and less often.
constexpr microseconds kShortestPause{1'000};
constexpr microseconds kLongestPause{50'000};

// A launch that takes longer is stuck on a dead disk.
constexpr std::chrono::seconds kPatienceWithLaunch{5};

std::mutex groups_mutex;  // Also guards these three.
size_t foundings = 0;
bool program_is_ending = false;
std::condition_variable founding_ended;

Groups& groups() {
  static auto* const instance = new Groups;  // Never destroyed: the I/O thread outlives static destructors.
  return *instance;
}

Groups unfinished_groups() {
  const std::lock_guard lock(groups_mutex);
  return groups();
}

void stop_foundings() {
  std::unique_lock lock(groups_mutex);
  program_is_ending = true;
  founding_ended.wait_for(lock, kPatienceWithLaunch, [] { return foundings == 0; });
}

}  // namespace

DoomedGroup::Founding::Founding() {
  std::unique_lock lock(groups_mutex);
  founding_ended.wait(lock, [] { return !program_is_ending; });
  ++foundings;
}

DoomedGroup::Founding::~Founding() {
  const std::lock_guard lock(groups_mutex);
  --foundings;
  founding_ended.notify_all();
}

std::shared_ptr<DoomedGroup> DoomedGroup::create(std::shared_ptr<Child> leader, std::chrono::milliseconds grace) {
  auto group = std::make_shared<DoomedGroup>(std::move(leader), grace);
  const std::lock_guard lock(groups_mutex);
  groups().insert(group);
  return group;
}

std::optional<microseconds> DoomedGroup::advance() {
  const std::lock_guard lock(groups_mutex);
  const Clock::time_point now = Clock::now();
  if (!terminated_at_) {
    leader_->ask_group_to_end();
    terminated_at_ = now;
  }
  const bool has_members = leader_->group_has_members();
  const auto waited = std::chrono::duration_cast<microseconds>(now - *terminated_at_);
  const microseconds pause = std::clamp(waited, kShortestPause, kLongestPause);
  if (has_members && waited < grace_) return std::min(pause, grace_ - waited);
  if (has_members) leader_->signal_group(OsSignal::sigkill);
  groups().erase(shared_from_this());
  return std::nullopt;
}

void DoomedGroup::end() {
  if (const auto pause = advance()) post_to_reactor_after(*pause, [self = shared_from_this()] { self->end(); });
}

void DoomedGroup::end_all_and_wait() {
  stop_foundings();
  for (Groups left = unfinished_groups(); !left.empty(); left = unfinished_groups()) {
    microseconds pause{0};
    for (const auto& group : left) pause = std::max(pause, group->advance().value_or(pause));
    std::this_thread::sleep_for(pause);
  }
}

}  // namespace clause::ports
