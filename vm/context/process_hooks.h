// vm/context/process_hooks.h: running C++ when a process exits, or on its thread while it is between time slices, and
// what else the folders below vm/process ask of it.
//
// Threads: any, except that a function with a Context is for the thread that is running that process.
#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "vm/context/context.h"

namespace clause {

// For things that a process owns and that others can hand to it, such as tables. One object at namespace scope for
// each kind of thing; there may be eight. The function runs on the exiting process's thread, with no lock held, before
// any link or monitor hears of the exit.
class ExitHook {
public:
  using Function = void (*)(Context& context, Term reason);
  explicit ExitHook(Function function) noexcept;

  // Has the function called, once, when that process exits. Gives false if it has begun to already.
  bool arm(Term pid) const;

private:
  uint8_t bit_;
};

// Something that a process keeps until it exits, such as the job that it waits for.
class Attachment {
public:
  virtual ~Attachment() = default;
  // Called at the same point as an ExitHook, and followed by the destructor.
  virtual void process_exited(Context& /*context*/, Term /*reason*/) {}
  // For one that holds terms on the process's heap.
  virtual void visit_roots(RootVisitor& /*visitor*/) {}
  // For one that holds memory for which the process must answer to the memory limit.
  virtual size_t bytes() const { return 0; }
};

// The process's slot for `key`, which is the address of any static object. Empty at first.
std::unique_ptr<Attachment>& attachment(Context& context, const void* key);

// Calls back on the process's own thread, while it is not executing and after it has handled every signal sent
// earlier. The callback may collect garbage. If the process is gone first, the callback gets null, on any thread and
// perhaps before this returns.
void run_on_process(Term pid, std::function<void(Context*)> callback);

// The same for each process that exists now, several at a time, and then `done`, on any thread.
void run_on_every_process(std::function<void(Context&)> callback, std::function<void()> done);
// The most that it asks at a time. At first, the most that OTP's documentation allows.
inline constinit std::atomic<uint32_t> outstanding_requests_limit{134'217'727};

// Moves every queued message into the heap, where the collector sees what it points to. For such a callback.
void move_messages_to_heap(Context& context);

// The module that handles the process's calls to undefined functions.
Term error_handler_of(Context& context);

size_t process_count();
// Cheaper, and out by up to a few dozen for each scheduler.
size_t rough_process_count();
size_t process_limit();
std::vector<Term> all_processes();  // in the order of their pids

}  // namespace clause
