// tests/unit/scheduler/hand_over_test.cpp: real schedulers pass tasks to each other, while seeded pauses catch them at
// work, searching, and falling asleep. A program of its own, since schedulers never end.
#include <catch2/catch.hpp>
#include <condition_variable>
#include <mutex>
#include <random>
#include <thread>

#include "vm/process/timers.h"
#include "vm/scheduler/safe_points.h"
#include "vm/scheduler/scheduler.h"
#include "vm/support/machine_figures.h"

namespace clause {
namespace {

constexpr size_t kSchedulers = 4;
constexpr unsigned kSeeds = 200;

void start_schedulers() {
  static std::once_flag once;
  std::call_once(once, [] {
    static std::atomic<bool> exist{false};
    std::thread([] {
      open_memory_figures();
      create_epochs(kSchedulers + Scheduler::kSpares);
      create_timer_queues(kSchedulers + Scheduler::kSpares);
      Scheduler::create_all(kSchedulers);
      exist = true;
      Scheduler::current()->run();
    }).detach();
    while (!exist) std::this_thread::yield();
  });
}

// Up to twice the time for which an idle scheduler searches before it sleeps.
void pause_at_random(std::minstd_rand& random) {
  const auto end = std::chrono::steady_clock::now() + std::chrono::microseconds(random() % 100);
  while (std::chrono::steady_clock::now() < end) {
  }
}

// Holds tokens, each with a number of hops left, and passes them on to its peers. A lost wake-up strands a token.
class Station final : public PortTask {
public:
  struct Network {
    // Gives false if they have not all arrived after far longer than any machine needs.
    bool await_arrivals(size_t count) {
      std::unique_lock lock(mutex);
      return changed.wait_for(lock, std::chrono::minutes(1), [&] { return arrivals == count; });
    }

    std::vector<Station*> stations;
    std::atomic<size_t> overlapping_runs{0};
    std::mutex mutex;
    std::condition_variable changed;
    size_t arrivals = 0;
  };

  Station(std::shared_ptr<Network> network, unsigned seed) : network_(std::move(network)), random_(seed) {}

  void give(unsigned hops) {
    {
      const std::lock_guard lock(mutex_);
      tokens_.push_back(hops);
    }
    schedule();
  }

private:
  // Takes one token at a time, and asks for another turn if there are more.
  bool run() override {
    if (is_running_.exchange(true, std::memory_order_relaxed)) ++network_->overlapping_runs;
    std::unique_lock lock(mutex_);
    const std::optional<unsigned> hops = tokens_.empty() ? std::nullopt : std::optional(tokens_.back());
    if (hops) tokens_.pop_back();
    const bool has_more = !tokens_.empty();
    lock.unlock();
    if (random_() % 4 == 0) pause_at_random(random_);
    if (hops) pass_on(*hops);
    is_running_.store(false, std::memory_order_relaxed);
    return has_more;
  }

  void pass_on(unsigned hops) {
    if (hops > 0) return network_->stations[random_() % network_->stations.size()]->give(hops - 1);
    const std::lock_guard lock(network_->mutex);
    ++network_->arrivals;
    network_->changed.notify_all();
  }

  const std::shared_ptr<Network> network_;
  std::minstd_rand random_;  // has no lock, so ThreadSanitizer sees whether one run happens before the next
  std::atomic<bool> is_running_{false};
  std::mutex mutex_;
  std::vector<unsigned> tokens_;
};

// Each burst must arrive before the next is sent, so that no later wake-up can make up for a lost one.
void play(unsigned seed, size_t stations, size_t tokens_in_burst, unsigned most_hops) {
  constexpr size_t kBursts = 8;
  CAPTURE(seed);
  std::minstd_rand random(seed);
  const auto network = std::make_shared<Station::Network>();
  while (network->stations.size() < stations) network->stations.push_back(new Station(network, random()));
  for (size_t sent = 0; sent < kBursts * tokens_in_burst;) {
    pause_at_random(random);
    network->stations[random() % stations]->give(random() % (most_hops + 1));
    if (++sent % tokens_in_burst == 0) REQUIRE(network->await_arrivals(sent));
  }
  REQUIRE(network->overlapping_runs == 0);
  std::ranges::for_each(network->stations, &Station::release);
}

}  // namespace

TEST_CASE("a task runs after it is scheduled, however far its scheduler is on the way to sleep") {
  start_schedulers();
  for (unsigned seed = 1; seed <= kSeeds; ++seed) play(seed, 1, 1, 0);
}

TEST_CASE("a task that is scheduled while it runs, runs again") {
  start_schedulers();
  for (unsigned seed = 1; seed <= kSeeds; ++seed) play(seed, 1, 3, 1);
}

TEST_CASE("tasks that schedulers steal from each other are neither lost nor run twice at once") {
  start_schedulers();
  for (unsigned seed = 1; seed <= kSeeds; ++seed) play(seed, 12, 6, 20);
}

}  // namespace clause
