// tests/unit/vm/scheduling_test.cpp: the figures by which schedulers decide to move work.
#include <catch2/catch.hpp>

#include "vm/scheduler/crosstalk.h"
#include "vm/scheduler/load.h"

namespace clause {
namespace {

void chatter(Crosstalk& crosstalk) {
  while (!crosstalk.has_sample()) crosstalk.note_signal_to(1);
}

Crosstalk::Reading busy_until(int64_t time, uint64_t peer_turns) {
  return {.busy_time = time, .peer_turns = peer_turns};
}

// Plays a pair of schedulers with 4 µs of work for each signal. Gives the share of the time in which one backs off.
double share_backed_off(uint64_t reductions_alone, uint64_t reductions_together) {
  constexpr int64_t kMillisecond = 1'000'000;
  Crosstalk crosstalk;
  Crosstalk::Reading now{.peer = 1};
  const auto pass = [&now](int64_t time, uint64_t reductions_in_millisecond) {
    now.time += time;
    now.reductions += static_cast<uint64_t>(time / kMillisecond) * reductions_in_millisecond;
    ++now.peer_turns;
  };
  while (now.time < 1000 * kMillisecond) {
    chatter(crosstalk);
    pass(kMillisecond, reductions_together);
    now.busy_time += kMillisecond;
    if (const int64_t backoff = crosstalk.end_sample(now); backoff != 0) {
      pass(backoff, reductions_alone);
      crosstalk.end_backoff(now);
    }
  }
  return 1 - static_cast<double>(now.busy_time) / static_cast<double>(now.time);
}

// Gives the lasting load after a period that has one sample of `dip`.
size_t load_after_period(Load& load, size_t usual, size_t dip, bool computing) {
  for (uint32_t sample = 1; sample <= Load::kSamplesInPeriod; ++sample) {
    if (computing) load.note_preemption();
    REQUIRE(load.sample(sample == 2 ? dip : usual) == (sample == Load::kSamplesInPeriod));
  }
  return load.lasting();
}

}  // namespace

TEST_CASE("work is left only to a peer that is taking turns") {
  Crosstalk crosstalk;
  chatter(crosstalk);
  CHECK(crosstalk.end_sample(busy_until(1000, 5)) > 0);
  chatter(crosstalk);
  CHECK(crosstalk.end_sample(busy_until(2000, 5)) == 0);
  CHECK_FALSE(crosstalk.has_sample());
  chatter(crosstalk);
  CHECK(crosstalk.end_sample(busy_until(3000, 6)) > 0);
}

TEST_CASE("a scheduler backs off only if most of its signals go to one peer") {
  Crosstalk crosstalk;
  for (uint16_t turn = 0; !crosstalk.has_sample(); ++turn) crosstalk.note_signal_to(turn % 3);
  CHECK(crosstalk.end_sample(busy_until(1000, 1)) == 0);
  for (uint16_t turn = 0; !crosstalk.has_sample(); ++turn) crosstalk.note_signal_to(turn % 5 == 0 ? turn : 7);
  CHECK(crosstalk.peer() == 7);
  CHECK(crosstalk.end_sample(busy_until(2000, 2)) > 0);
}

TEST_CASE("with more work between signals, a scheduler backs off only while that gets more done") {
  CHECK(share_backed_off(55'000, 40'000) > 0.9);
  CHECK(share_backed_off(55'000, 70'000) < 0.02);
}

TEST_CASE("only a lasting queue of computing or held-up processes counts as load") {
  Load load;
  CHECK(load_after_period(load, 9, 4, true) == 4);
  CHECK(load_after_period(load, 9, 9, false) == 0);
  CHECK(load_after_period(load, Load::kHeldUp, 3, false) == 0);
  CHECK(load_after_period(load, Load::kHeldUp, Load::kHeldUp, false) == Load::kHeldUp);
  load.note_idle();
  CHECK(load.lasting() == 0);
}

}  // namespace clause
