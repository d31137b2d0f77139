// vm/trace/sessions.h: all that is set to be traced. erlang:trace/3 and its kin use a session too, the legacy one.
//
// Threads: one lock guards the sessions, and every function here needs it unless it says otherwise.
// Events are sent with it held, so each is in its tracer's queue before the traced process goes on. The locks of
// inboxes, ports and the module registry may be taken under it.
#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "vm/code/diversion.h"
#include "vm/context/builtin.h"
#include "vm/context/trace_hooks.h"
#include "vm/trace/tracers.h"

namespace clause {
struct ModuleStatus;
}

namespace clause::trace {

inline constinit std::mutex mutex;
// Whether some session wants the time slices of every process. May be read without the lock.
inline constinit std::atomic<bool> sessions_watch_slices{false};
// Whether multi_scheduling is blocked. May be read without the lock.
inline constinit std::atomic<bool> slices_take_turns{false};

// In the order of their names in sessions.cpp.
enum Flag : uint32_t {
  kTimestamp = 1 << 0,
  kStrictTimestamp = 1 << 1,
  kMonotonicTimestamp = 1 << 2,
  kSend = 1 << 3,
  kReceive = 1 << 4,
  kSetOnSpawn = 1 << 5,
  kCall = 1 << 6,
  kProcs = 1 << 7,
  kSetOnFirstSpawn = 1 << 8,
  kSetOnLink = 1 << 9,
  kSetOnFirstLink = 1 << 10,
  kRunning = 1 << 11,
  kExiting = 1 << 12,
  kGarbageCollection = 1 << 13,
  kArity = 1 << 14,
  kReturnTo = 1 << 15,
  kSilent = 1 << 16,
  kSchedulerId = 1 << 17,
  kPorts = 1 << 18,
  kRunningPorts = 1 << 19,
  kRunningProcs = 1 << 20,
};

// Zero if there is no such flag. Neither needs the lock.
uint32_t flags_named(Term name);
Term names_of_flags(Heap& heap, uint32_t flags);

// Makes watches() true for a pid while it exists.
class Watch {
public:
  explicit Watch(Term pid) : entry_(watch_entry(pid)) { entry_ += kOneWatch; }
  Watch(const Watch&) = delete;
  Watch& operator=(const Watch&) = delete;
  ~Watch() { entry_ -= kOneWatch; }

private:
  std::atomic<uint32_t>& entry_;
};

struct FunctionName {
  static FunctionName of(const Callable& callable) { return {callable.module_name, callable.name, callable.arity}; }
  uint64_t key() const { return uint64_t{name.atom_index()} << 32 | arity; }  // within its module
  Term term(Heap& heap) const { return heap.tuple(module, name, Term::small(arity)); }

  Term module = Term::nil();  // [] for no function
  Term name = Term::nil();
  uint32_t arity = 0;
};

struct Tracee : Subscription {
  explicit Tracee(Term pid) : watch(pid) {}

  Watch watch;
  // The function that time and memory are being counted for, and the readings when that began.
  FunctionName profiled;
  int64_t start_time = 0;
  size_t start_words = 0;
};

struct Spec;

// Which calls or messages are events. Without a specification, all or none are.
struct Filter {
  bool is_on = false;
  std::shared_ptr<const Spec> spec;
};

enum class Counting : uint8_t { off, on, paused };

struct Profile {
  struct Total {
    int64_t calls = 0;
    int64_t amount = 0;  // nanoseconds or words
  };
  Counting state = Counting::off;
  std::map<uint64_t, Total> by_process;  // by the bits of the pid
};

struct Pattern {
  bool is_empty() const {
    return !calls.is_on && !meta.is_on && counting == Counting::off && time.state == Counting::off &&
           memory.state == Counting::off;
  }

  Filter calls;
  bool is_global = false;
  bool is_hidden = false;  // only a wildcard matched this part of the runtime, so its calls are passed over
  std::shared_ptr<Diversion> diversion;  // of a global pattern
  Filter meta;
  Term meta_tracer = Term::nil();
  Counting counting = Counting::off;
  int64_t count = 0;
  Profile time;
  Profile memory;
};

struct ModulePatterns {
  std::shared_ptr<ModuleStatus> version;            // that the patterns were set in
  std::unordered_map<uint64_t, Pattern> functions;  // by FunctionName::key()
};

// Zero turns a limit off.
struct Monitoring {
  Term receiver = Term::nil();
  int64_t long_gc = 0;
  int64_t long_schedule = 0;
  int64_t large_heap = 0;
  int64_t short_queue = 0;
  int64_t long_queue = 0;
  bool busy_port = false;
  bool busy_dist_port = false;
  std::unordered_set<uint64_t> long_queues;  // the pids that have been reported
};

struct Session {
  bool is_legacy() const { return number == 0; }
  // Otherwise each process, port and meta pattern has its own, as in the legacy session.
  bool has_one_tracer() const { return !tracer.is_nil(); }
  Tracee* find_tracee(Term pid);
  // Changes a process's flags, and forgets it if none is left. Gives false if the process is gone.
  bool change_flags(Term pid, Term new_tracer, uint32_t cleared, uint32_t set);
  // A tracer that has ended takes its flags with it.
  Tracee* find_live_tracee(Term pid);
  Pattern* find_pattern(FunctionName function);

  int64_t number = 0;
  Term name = Term::nil();
  Term tracer = Term::nil();
  std::unordered_map<uint64_t, Tracee> tracees;
  Subscription new_processes;
  std::unordered_map<uint64_t, ModulePatterns> modules;
  Pattern on_load;
  Filter sends{true};
  Filter receives{true};
  Monitoring monitoring;
  // Kept by publish_interests().
  bool has_patterns = false;
  bool traces_every_process = false;
};

// The legacy session comes first.
std::vector<std::unique_ptr<Session>>& sessions();
Session* session_numbered(int64_t number);
// Of a handle or weak reference; null if it is neither, or has been destroyed.
Session* session_of(Term handle);
Term weak_reference_to(Heap& heap, const Session& session);

// Calls visit(Session&, Tracee&) for each session in which the process has one of the flags.
template <class Visit>
void for_each_tracee(Term pid, uint32_t flags, Visit visit) {
  for (const auto& session : sessions()) {
    Tracee* tracee = session->find_tracee(pid);
    if (tracee != nullptr && (tracee->flags & flags) != 0) visit(*session, *tracee);
  }
}

// After any change to patterns, to monitoring or to the flags of new processes.
void publish_interests();
// A builtin returns this to give its result, an immediate, once every running process has seen a change.
Result finish_change(Context& context, Term result);

// A builtin returns this to have a tracer's module loaded, and then be called again.
Result load_tracer_then(Context& context, Term tracer_module, Term module, Term function,
                        std::initializer_list<Term> arguments);

// Whether it is a process that has hidden all its events. This takes its inbox's lock, and needs no other.
bool is_sensitive(Term pid);

}  // namespace clause::trace
