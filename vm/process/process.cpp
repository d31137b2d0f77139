// vm/process/process.cpp: a process's time slices, and the limits on its heap.
//
// Threads: the scheduler that is running the process.
#include "vm/process/process.h"

#include <algorithm>

#include "vm/collector/collector.h"
#include "vm/data/external_identities.h"
#include "vm/memory/memory_limit.h"
#include "vm/memory/references.h"
#include "vm/process/attempt.h"
#include "vm/process/dispatcher.h"
#include "vm/scheduler/scheduler.h"

namespace clause {
namespace {

constexpr Settings kDefaultSettings;

// The messages that no receive has moved to the heap yet. This runs after every collection, so it looks at only
// the front of a long queue.
size_t waiting_words(const Process& process) {
  size_t most_messages = 1024;
  if (process.settings().messages_off_heap) return 0;
  size_t words = 0;
  for (Signal& message : process.mailbox) {
    if (most_messages-- == 0) break;
    if (message.packed) words += message.packed_term().words();
  }
  return words;
}

size_t own_words(const Process& process) {
  const size_t words = process.heap.young_words() + process.heap.old_words() + process.stack.used();
  if (!process.settings().heap_limit.include_shared_binaries) return words;
  return words + process.heap.shared_bytes() / sizeof(Term);
}

size_t live_words(const Process& process) { return own_words(process) + waiting_words(process); }

// Processes that take turns push each other's nurseries out of the cache anyway, so they share one allowance. Each may
// still have enough to pay for looking through what it holds.
size_t fair_nursery(const Process& process) {
  constexpr size_t kSharedWords = size_t{1} << 20, kLeastWords = 2048;
  const size_t rivals = Scheduler::current() != nullptr ? Scheduler::current()->competing_processes() : 0;
  if (rivals == 0) return SIZE_MAX;
  const size_t held = process.heap.old_words() / 4 + process.stack.used() + process.mailbox.length() +
                      process.dictionary.slots().size_bytes() / sizeof(Term);
  return std::max({kLeastWords, std::bit_floor(kSharedWords / rivals), std::bit_ceil(held)});
}

void log_heap_limit(Process& process) {
  const HeapLimit& limit = process.settings().heap_limit;
  log_error(process,
            "     Process:            ~p~n"
            "     Context:            maximum heap size reached~n"
            "     Max Heap Size:      ~p~n"
            "     Total Heap Size:    ~p~n"
            "     Kill:               ~p~n"
            "     Error Logger:       true~n"
            "     Message Queue Len:  ~p~n",
            process.heap.list(process.id, Term::small(static_cast<int64_t>(limit.words)),
                              Term::small(static_cast<int64_t>(live_words(process))), Term::boolean(limit.kill),
                              Term::small(static_cast<int64_t>(process.mailbox.length()))));
}

// Reports an error or a throw that nothing caught.
Term exit_reason(Process& process, const Outcome& outcome) {
  if (outcome.exception_class.is_none()) return "normal"_atom;
  if (outcome.exception_class.same_word("exit"_atom)) return outcome.reason;
  Heap& heap = process.heap;
  const bool thrown = outcome.exception_class.same_word("throw"_atom);
  const Term reason =
      heap.tuple(thrown ? heap.tuple("nocatch"_atom, outcome.reason) : outcome.reason, outcome.stacktrace);
  if (local_creation() == 0) {
    log_error(process, "Error in process ~p with exit value:~n~p~n", heap.list(process.id, reason));
  } else {
    log_error(process, "Error in process ~p on node ~p with exit value:~n~p~n",
              heap.list(process.id, local_node(), reason));
  }
  return reason;
}

// An exit cannot be left halfway, so the copies of its reason are claimed before it starts.
Term claim_copies(const Process& process, Term reason) {
  claim_memory(copied_size(reason, Literals::share) * sizeof(Term) * process.relations.size());
  return reason;
}

}  // namespace

Process::~Process() {
  if (held != nullptr) held->destroy();
}

const Settings& Process::settings() const { return rare == nullptr ? kDefaultSettings : rare->settings; }

RareState& Process::rare_state() {
  if (rare == nullptr) rare = std::make_unique<RareState>();
  return *rare;
}

void Process::visit_roots(RootVisitor& visitor) {
  mailbox.visit_roots(visitor);
  dictionary.visit_roots(visitor);
  if (rare == nullptr) return;
  for (const auto& [key, attached] : rare->attachments) {
    if (attached != nullptr) attached->visit_roots(visitor);
  }
}

Context::NurseryBounds Process::nursery_bounds() const {
  const Settings& current = settings();
  const size_t limit = current.heap_limit.words == 0 ? SIZE_MAX : current.heap_limit.words / 4;
  const bool has_minimum = current.min_heap_size > Settings::kDefaultMinHeapSize;
  const size_t minimum = has_minimum ? std::min(current.min_heap_size, memory_limit() / 8 / sizeof(Term)) : 0;
  return {std::min(minimum, limit), std::min(std::max(minimum, fair_nursery(*this)), limit)};
}

bool Process::exceeds_heap_limit() const {
  const size_t limit = settings().heap_limit.words;
  return limit != 0 && live_words(*this) > limit;
}

bool Process::survives_collection() {
  if (rare == nullptr || killed || !exceeds_heap_limit()) return !killed;
  const HeapLimit& limit = rare->settings.heap_limit;
  if (heap.minor_collections != 0) {
    // The old terms may be garbage, which does not count. enforce_settings() will find out.
    rare->may_exceed_heap_limit = limit.kill;
    if (limit.kill) end_time_slice();
    return true;
  }
  if (limit.log) log_heap_limit(*this);
  if (limit.kill) kill("killed"_atom);
  return !killed;
}

bool Process::collect(Collection collection) {
  return attempt(*this, [&] { collect_garbage(*this, collection); }) && survives_collection();
}

// This also catches a stack that grows without any collection. As on OTP, waiting messages count only at a collection.
void Process::enforce_settings() {
  const Settings& current = rare->settings;
  const HeapLimit& limit = current.heap_limit;
  const bool is_suspect = std::exchange(rare->may_exceed_heap_limit, false) ||
                          (limit.kill && limit.words != 0 && own_words(*this) > limit.words);
  if (is_suspect || heap.minor_collections > current.fullsweep_after) collect(Collection::full);
}

void Process::kill(Term reason) {
  Signal* copy = nullptr;
  if (killed || !attempt(*this, [&] { copy = Signal::message(reason, Literals::copy); })) return;
  killed = true;
  if (Signal* earlier = std::exchange(held, copy)) earlier->destroy();
  LockedInbox(inbox)->exiting = true;
}

bool Process::is_ready() const {
  switch (awaiting.load(std::memory_order_relaxed)) {
    case Awaiting::receive:
    case Awaiting::wake_up: return mailbox.has_unseen() || timed_out;
    case Awaiting::reply: return held != nullptr;
    case Awaiting::busy_port: return resumed;
    default: return true;
  }
}

void Process::run_callbacks() {
  while (rare->callbacks.first != nullptr && !killed) {
    Signal* signal = std::exchange(rare->callbacks.first, rare->callbacks.first->next);
    signal->callback()(this);
    signal->destroy();
  }
}

bool Process::fall_asleep(uint16_t scheduler) {
  const LockedInbox locked(inbox);
  locked.pass_reference_time();
  inbox.last_scheduler = scheduler;
  inbox.asleep = !inbox.urgent;
  return inbox.asleep;
}

bool Process::run_time_slice(int64_t& budget, uint16_t scheduler) {
  const auto can_run = [this] { return is_ready() && suspensions.load(std::memory_order_relaxed) == 0; };
  ReferenceClock::advance_to(inbox.reference_time.load(std::memory_order_relaxed));
  if (handle_signals() && rare != nullptr) {
    run_callbacks();
    const size_t home = rare->settings.scheduler;
    if (home != 0 && !killed && can_run() && Scheduler::send_home(*this, home)) return false;
  }
  if (!killed && budget > 0 && can_run()) {
    if (awaiting.load(std::memory_order_relaxed) == Awaiting::busy_port) resumed = false;
    awaiting.store(Awaiting::nothing, std::memory_order_relaxed);
    end_time_slice();
    reductions_granted += budget;
    reductions = budget;
    const int64_t used_before = reductions_granted - reductions;
    recheck_reserved_pids();
    Stop stop = Stop::killed;
    Term reason = Term::none();
    attempt(*this, [&] {
      const Outcome outcome = sampling_run != nullptr ? sampling_run(*this) : run(*this);
      stop = outcome.stop;
      if (stop == Stop::finished && !killed) reason = claim_copies(*this, exit_reason(*this, outcome));
    });
    budget -= reductions_granted - reductions - used_before;
    if (!reason.is_none()) {
      exit_process(*this, reason);
      return false;
    }
    if (stop == Stop::waiting) {
      mailbox.skip_all();  // a receive without patterns has looked at none, and must not be woken for them
      awaiting.store(Awaiting::receive, std::memory_order_relaxed);
    } else if (!killed && awaiting.load(std::memory_order_relaxed) == Awaiting::wake_up && !is_ready()) {
      collect(Collection::compact);
    }
    if (rare != nullptr && !killed) {
      enforce_settings();
      run_callbacks();
    }
  }
  if (killed) {
    exit_process(*this, held->unpack(heap));
    return false;
  }
  if (!can_run()) return !fall_asleep(scheduler);
  LockedInbox(inbox).pass_reference_time();
  return true;
}

bool run_time_slice(Runnable& process, int64_t& budget, uint16_t scheduler) {
  return static_cast<Process&>(process).run_time_slice(budget, scheduler);
}

bool answer_requests(Runnable& process, uint16_t scheduler) {
  int64_t no_budget = 0;
  return run_time_slice(process, no_budget, scheduler);
}

}  // namespace clause
