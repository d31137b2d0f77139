// vm/trace/microstates.cpp: microstate accounting, which msacc shows: what each thread has spent its time on.
//
// Every figure here only grows. What is reported is its growth during the periods in which accounting was on.
// Threads: schedulers add to their own counters; the rest is under the lock of sessions.h.
#include <valarray>

#include "vm/data/lists.h"
#include "vm/data/maps.h"
#include "vm/observe/dirty_work.h"
#include "vm/scheduler/scheduler.h"
#include "vm/scheduler/system.h"
#include "vm/term/shorthands.h"
#include "vm/trace/scheduling.h"
#include "vm/trace/sessions.h"

namespace clause::trace {
namespace {

// The places of one thread's figures, in nanoseconds. The first three are those of Work.
enum Figure : uint8_t {
  kProcessTime,
  kCollectionTime,
  kPortTime,
  kChoreTime,
  kPollingTime,
  kSleepTime,
  kWholeTime,
  kFigures
};

using Reading = std::valarray<int64_t>;  // the figures of all threads, in the order of scheduler_wall_time_all

struct Accounts {
  std::vector<std::array<std::atomic<int64_t>, kChoreTime>> work{scheduler_count()};
  Reading settled;   // in the periods that have ended
  Reading at_start;  // of the current one
};

Accounts& accounts() {
  static auto* const all = new Accounts;
  return *all;
}

Reading read_all() {
  std::vector<int64_t> figures;
  const int64_t now = monotonic_time();
  for (size_t index = 0; index < scheduler_count(); ++index) {
    const auto& work = accounts().work[index];
    figures.insert(figures.end(), work.begin(), work.end());
    const SchedulerFigures own = scheduler_figures(index);
    figures.insert(figures.end(), {own.chore_time, own.busy_polling_time + own.idle_polling_time,
                                   own.idle_time - own.idle_polling_time, now});
  }
  for (const DirtyWork::Kind kind : {DirtyWork::Kind::computing, DirtyWork::Kind::waiting}) {
    for (const BusyClock& clock : DirtyWork::of(kind).threads) {
      const int64_t busy = clock.nanoseconds();
      figures.insert(figures.end(), {busy, 0, 0, 0, 0, now - busy, now});
    }
  }
  return {figures.data(), figures.size()};
}

Reading totals() {
  return accounts_microstates ? Reading(accounts().settled + read_all() - accounts().at_start) : accounts().settled;
}

// `how` is true, false or reset. Gives whether accounting was on.
Result switch_accounting(Context& /*context*/, Atom how) {
  const std::lock_guard lock(mutex);
  const bool was_on = accounts_microstates;
  const Reading now = read_all();
  accounts().settled = how.is_boolean() && accounts().settled.size() != 0 ? totals() : Reading(now.size());
  accounts().at_start = now;
  if (how.is_boolean()) accounts_microstates = how.is_true();
  Scheduler::times_chores = accounts_microstates.load();
  publish_interests();
  return Term::boolean(was_on);
}

Term counters_of(Heap& heap, const Reading& figures) {
  const auto time = [](int64_t nanoseconds) { return Term::small(std::max<int64_t>(nanoseconds, 0)); };
  const int64_t rest = figures[kWholeTime] - Reading(figures[std::slice(0, kWholeTime, 1)]).sum();
  Term pairs[] = {"aux"_atom,      time(figures[kChoreTime]),
                  "check_io"_atom, time(figures[kPollingTime]),
                  "emulator"_atom, time(figures[kProcessTime]),
                  "gc"_atom,       time(figures[kCollectionTime]),
                  "other"_atom,    time(rest),
                  "port"_atom,     time(figures[kPortTime]),
                  "sleep"_atom,    time(figures[kSleepTime])};
  return map_from_pairs(heap, pairs);
}

// The counters of each thread; [] if accounting has never been on.
Result counters(Context& context) {
  const std::lock_guard lock(mutex);
  const Reading all = totals();
  ListBuilder list(context.heap);
  for (size_t start = 0; start < all.size(); start += kFigures) {
    list.push(counters_of(context.heap, all[std::slice(start, kFigures, 1)]));
  }
  return list.finish();
}

constexpr Builtin kBuiltins[] = {builtin<switch_accounting>("clause_trace", "switch_accounting"),
                                 builtin<counters>("clause_trace", "microstates")};
const BuiltinTable table(kBuiltins);

}  // namespace

void account_for(Work work, int64_t nanoseconds) {
  if (!accounts_microstates || current_scheduler() == 0) return;
  accounts().work[current_scheduler() - 1][static_cast<size_t>(work)].fetch_add(nanoseconds, std::memory_order_relaxed);
}

}  // namespace clause::trace
