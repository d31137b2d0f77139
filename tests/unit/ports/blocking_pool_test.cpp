// tests/unit/ports/blocking_pool_test.cpp: cancels race against blocking calls, and stuck calls starve nobody.
//
// Threads: jobs report through atomics and semaphores; only the test's own thread asserts.
#include "ports/blocking_pool.h"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <catch2/catch.hpp>
#include <functional>
#include <random>
#include <semaphore>
#include <thread>

#include "ports/file_system.h"
#include "ports/unique_descriptor.h"

namespace clause::ports {
namespace {

using Semaphore = std::counting_semaphore<>;

// A lost cancel would otherwise hang the test.
bool arrives(Semaphore& semaphore) { return semaphore.try_acquire_for(std::chrono::minutes(1)); }

// Releases `gone` when it is destroyed, whether or not it ran.
class TestJob final : public BlockingJob {
public:
  TestJob(std::function<void()> work, std::shared_ptr<Semaphore> gone)
      : work_(std::move(work)), gone_(std::move(gone)) {}
  ~TestJob() override { gone_->release(); }
  void run() override { work_(); }
  void refuse() override { std::abort(); }

private:
  std::function<void()> work_;
  std::shared_ptr<Semaphore> gone_;
};

BlockingJobId submit(const std::shared_ptr<Semaphore>& gone, std::function<void()> work) {
  return submit_blocking_job(std::make_unique<TestJob>(std::move(work), gone));
}

int block_for_ever() {
  return blocking_call([] { return poll(nullptr, 0, -1); });
}

size_t open_descriptors() {
  std::vector<std::string> names;
  REQUIRE(list_directory("/proc/self/fd", names) == 0);
  return names.size();
}

void dawdle(std::minstd_rand& random) {
  for (std::atomic<unsigned> steps = random() % 256; steps > 0;) --steps;
}

}  // namespace

TEST_CASE("a cancel is never lost, never hits another job, and leaks no descriptor") {
  constexpr int kCancels = 100'000;
  constexpr int kLanes = 10;
  enum Moment : uint8_t { kStart, kMiddle, kEnd };
  const size_t descriptors = open_descriptors();
  const auto gone = std::make_shared<Semaphore>(0);
  std::minstd_rand random;
  std::atomic<int> interrupted = 0;
  std::atomic<int> wrong = 0;

  for (int round = 0; round < kCancels / kLanes; ++round) {
    const auto moment = static_cast<Moment>(round % 3);
    std::array<std::atomic<bool>, kLanes> started{};
    std::array<BlockingJobId, kLanes> victims{};
    for (int lane = 0; lane < kLanes; ++lane) {
      victims.at(lane) = submit(gone, [&, lane] {
        if (moment == kEnd) started.at(lane) = true;
        const UniqueDescriptor held(blocking_call([] { return open("/dev/null", O_RDONLY | O_CLOEXEC); }));
        if (!held && errno != ECANCELED) ++wrong;
        if (moment == kEnd) return;
        started.at(lane) = true;
        ++(block_for_ever() == -1 && errno == ECANCELED ? interrupted : wrong);
      });
    }
    for (int lane = 0; lane < kLanes; ++lane) {
      while (moment != kStart && !started.at(lane)) std::this_thread::yield();
      dawdle(random);
      cancel_blocking_job(victims.at(lane));
      // The bystander is likely to get the victim's worker, and so to meet its late signals and this second cancel.
      submit(gone, [&] { wrong += blocking_call([] { return poll(nullptr, 0, 0); }) != 0 ? 1 : 0; });
      cancel_blocking_job(victims.at(lane));
    }
    for (int job = 0; job < 2 * kLanes; ++job) {
      if (!arrives(*gone)) FAIL("a cancel was lost in round " << round);
    }
  }

  CHECK(wrong == 0);
  CHECK(interrupted >= kCancels / 3 - kLanes);
  CHECK(open_descriptors() == descriptors);
  CHECK(unfinished_blocking_jobs() == 0);
}

TEST_CASE("any number of stuck jobs leaves room for another") {
  constexpr size_t kStuck = 100;
  const auto stuck_gone = std::make_shared<Semaphore>(0);
  std::vector<BlockingJobId> stuck;
  while (stuck.size() < kStuck) stuck.push_back(submit(stuck_gone, block_for_ever));

  const auto gone = std::make_shared<Semaphore>(0);
  std::thread::id worker = std::this_thread::get_id();
  submit(gone, [&] { worker = std::this_thread::get_id(); });
  REQUIRE(arrives(*gone));
  CHECK(worker != std::this_thread::get_id());
  CHECK(unfinished_blocking_jobs() == kStuck);

  for (const BlockingJobId job : stuck) cancel_blocking_job(job);
  for (size_t count = 0; count < kStuck; ++count) REQUIRE(arrives(*stuck_gone));
}

}  // namespace clause::ports
