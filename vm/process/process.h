// vm/process/process.h: a process. Most code needs only its Context, and the free functions of the other headers here.
//
// Threads: everything belongs to the scheduler that is running the process, or that has just woken it. Other threads
// use its Inbox, and with that locked may read the atomic fields here.
#pragma once

#include <utility>
#include <vector>

#include "vm/context/process_hooks.h"
#include "vm/process/mailbox.h"
#include "vm/process/relations.h"
#include "vm/process/settings.h"

namespace clause {

struct Alarm;
enum class Collection : uint8_t;

// What must happen before a process runs again, apart from the end of any suspension.
enum class Awaiting : uint8_t {
  nothing,
  receive,    // a message that it has not seen, or its timeout
  wake_up,    // any message: it hibernates
  reply,      // reply_to()
  busy_port,  // resume_sender()
};

// What few processes have, kept apart so that the others stay small.
struct RareState {
  struct Suspension {
    Term pid;
    size_t count;
    std::shared_ptr<std::atomic<bool>> has_begun;  // set by the suspended process
  };

  Settings settings;
  bool may_exceed_heap_limit = false;  // by what a minor collection has seen
  SignalList callbacks;                // that arrived while the process was executing
  std::vector<std::pair<const void*, std::unique_ptr<Attachment>>> attachments;
  std::vector<Suspension> suspending;
  std::shared_ptr<Heap> heir;  // takes over the heap at the exit, and so keeps its binaries and resources
};

class Process final : public Context, public Runnable {
public:
  Process(Inbox& own_inbox, Term pid) : inbox(own_inbox) { id = pid; }
  ~Process();

  static Process& of(Context& context) { return static_cast<Process&>(context); }

  void visit_roots(RootVisitor& visitor) override;
  bool survives_collection() override;
  NurseryBounds nursery_bounds() const override;

  // Acts on what is in the inbox. Gives false if the process has been killed. It never collects garbage.
  bool handle_signals() {
    if (inbox.has_news.load(std::memory_order_relaxed)) handle_news();
    return !killed;
  }

  // As in runnable.h. With no budget it runs none of its code.
  bool run_time_slice(int64_t& budget, uint16_t scheduler);

  // Has the process preempted at its next call, without charging it for the rest of its slice.
  void end_time_slice() { reductions_granted -= std::exchange(reductions, 0); }

  // Gives false if that showed the heap to be over its limit, which killed the process.
  bool collect(Collection collection);

  // It will run no more code, and exit when it is next in its scheduler's hands.
  void kill(Term reason);

  // Whether it has what it was waiting for.
  bool is_ready() const;

  const Settings& settings() const;
  RareState& rare_state();

  // These bytes fill the end of Runnable.
  std::atomic<Awaiting> awaiting{Awaiting::nothing};
  std::atomic<bool> polled_in_vain{false};
  bool trap_exit = false;
  bool killed = false;
  bool timed_out = false;
  bool timeout_running : 1 = false;
  bool resumed : 1 = false;
  bool is_in_nif : 1 = false;  // between the steps of a NIF that is dirty, or has rescheduled itself

  Inbox& inbox;
  Mailbox mailbox;
  Relations relations;
  Signal* held = nullptr;  // the reply that it awaits, or the reason for which it has been killed
  Alarm* alarm = nullptr;  // made by its first receive with a timeout
  std::unique_ptr<RareState> rare;
  int64_t reductions_granted = 0;
  Term parent = Term::none();
  uint32_t initial_module = 0;  // atom indexes
  uint32_t initial_function = 0;
  uint16_t initial_arity = 0;
  std::atomic<bool> is_sensitive{false};
  std::atomic<uint32_t> suspensions{0};

private:
  void handle_news();
  void handle(Signal* signal);
  void handle_exit(Signal* signal);
  void run_callbacks();
  void enforce_settings();
  bool exceeds_heap_limit() const;
  bool fall_asleep(uint16_t scheduler);
};

// Ends a process that is not executing, and frees it.
void exit_process(Process& process, Term reason);

// Sends a report from the VM itself, about this process, to the logger.
void log_error(Process& process, std::string_view format, Term arguments);

// The receive timeout's side of an alarm that has rung, and of the process's end.
void alarm_rang(Process& process, int64_t time);
void discard_alarm(Process& process);

}  // namespace clause
