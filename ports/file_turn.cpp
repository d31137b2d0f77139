// ports/file_turn.cpp: the queues, each of which exists only while somebody is in it.
//
// Threads: see the header.
#include "ports/file_turn.h"

#include <algorithm>
#include <future>
#include <memory>
#include <mutex>
#include <tuple>
#include <unordered_map>
#include <utility>

namespace clause::ports {

struct FileTurn::Queues {
  std::mutex mutex;
  std::unordered_map<std::string, Queue> by_key;
};

// Never destroyed: workers outlive main().
FileTurn::Queues& FileTurn::queues() {
  static auto& instance = *new Queues;
  return instance;
}

bool FileTurn::may_enter(const Queue& queue, Queue::const_iterator place) {
  if (place == queue.begin()) return true;
  const Place& ahead = *std::prev(place);
  return ahead.admitted && ahead.access == Access::read && place->access == Access::read;
}

FileTurn::FileTurn(std::vector<Claim> claims) {
  // A file that is claimed twice is queued for once, with the stronger access.
  std::ranges::sort(claims, std::greater(), [](const Claim& claim) { return std::tie(claim.key, claim.access); });
  claims.erase(std::ranges::unique(claims, {}, &Claim::key).begin(), claims.end());

  // What can fail for lack of memory comes before any place is taken.
  Queue unqueued;
  for (Claim& claim : claims) {
    places_.emplace_back(std::move(claim.key), unqueued.insert(unqueued.end(), {this, claim.access, false}));
  }
  const std::lock_guard lock(queues().mutex);
  for (const auto& [key, place] : places_) queues().by_key.try_emplace(key);
  for (const auto& [key, place] : places_) {
    Queue& queue = queues().by_key.at(key);
    queue.splice(queue.end(), unqueued, place);
    place->admitted = may_enter(queue, place);
    if (!place->admitted) ++places_awaited_;
  }
}

FileTurn::~FileTurn() {
  std::vector<std::function<void()>> actions;
  std::unique_lock lock(queues().mutex);
  for (const auto& [key, place] : places_) {
    const auto entry = queues().by_key.find(key);
    Queue& queue = entry->second;
    for (auto next = queue.erase(place); next != queue.end() && !next->admitted && may_enter(queue, next); ++next) {
      next->admitted = true;
      FileTurn& turn = *next->turn;
      if (--turn.places_awaited_ == 0 && turn.action_) actions.push_back(std::exchange(turn.action_, nullptr));
    }
    if (queue.empty()) queues().by_key.erase(entry);
  }
  lock.unlock();
  for (const auto& action : actions) action();
}

bool FileTurn::has_come() const {
  const std::lock_guard lock(queues().mutex);
  return places_awaited_ == 0;
}

void FileTurn::when_come(std::function<void()> action) {
  std::unique_lock lock(queues().mutex);
  if (places_awaited_ > 0) {
    action_ = std::move(action);
    return;
  }
  lock.unlock();
  action();
}

void FileTurn::wait() {
  if (has_come()) return;
  const auto come = std::make_shared<std::promise<void>>();
  const std::future<void> future = come->get_future();
  when_come([come] { come->set_value(); });
  future.wait();
}

}  // namespace clause::ports
