// vm/observe/dirty_work.cpp: the figures of the two kinds of dirty thread, and how many threads of any kind are online.
//
// Threads: any scheduler.
#include "vm/observe/dirty_work.h"

#include "vm/context/builtin.h"
#include "vm/data/lists.h"
#include "vm/scheduler/scheduler.h"
#include "vm/scheduler/system.h"
#include "vm/term/shorthands.h"

namespace clause {
namespace {

// {Queued, [{IsBusy, BusyNanoseconds}]}
Result dirty_figures(Context& context, Atom kind) {
  const DirtyWork& work =
      DirtyWork::of(kind.same_word("cpu"_atom) ? DirtyWork::Kind::computing : DirtyWork::Kind::waiting);
  ListBuilder threads(context.heap);
  for (const BusyClock& clock : work.threads) {
    threads.push(context.heap.tuple(Term::boolean(clock.is_running()), Term::small(clock.nanoseconds())));
  }
  return context.heap.tuple(natural(work.queued), threads.finish());
}

std::atomic<size_t>& dirty_online() { return DirtyWork::of(DirtyWork::Kind::computing).online; }

Result online(Context& /*context*/, Atom kind) {
  return natural(kind.same_word("dirty_cpu"_atom) ? dirty_online().load() : Scheduler::wanted_online_count());
}

// As on OTP, the dirty schedulers follow the others in proportion, and are never more.
Result swap_online(Context& /*context*/, Atom kind, Natural count) {
  const bool is_dirty = kind.same_word("dirty_cpu"_atom);
  const size_t dirty_count = DirtyWork::of(DirtyWork::Kind::computing).threads.size();
  const size_t most = is_dirty ? std::min(dirty_count, Scheduler::wanted_online_count()) : scheduler_count();
  if (count.value == 0 || count.value > most) return "error"_atom;
  if (is_dirty) return natural(dirty_online().exchange(count.value));
  dirty_online() = std::max<size_t>(dirty_count * count.value / scheduler_count(), 1);
  return natural(Scheduler::swap_online_count(count.value));
}

constexpr Builtin kBuiltins[] = {builtin<dirty_figures>("clause_system", "dirty_figures"),
                                 builtin<online>("clause_system", "online"),
                                 builtin<swap_online>("clause_system", "swap_online")};
const BuiltinTable table(kBuiltins);

}  // namespace

// Never destroyed: the threads outlive main().
DirtyWork& DirtyWork::of(Kind kind) {
  static auto* const computing = [] {
    auto* work = new DirtyWork(std::min(wanted.computing, scheduler_count()));
    work->online = std::min(wanted.computing_online, Scheduler::wanted_online_count());
    return work;
  }();
  static auto* const waiting = new DirtyWork(wanted.waiting);
  return kind == Kind::computing ? *computing : *waiting;
}

}  // namespace clause
