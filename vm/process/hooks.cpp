// vm/process/hooks.cpp: attachments, and callbacks that travel as signals.
//
// Threads: as context/process_hooks.h says.
#include "vm/context/process_hooks.h"

#include "vm/process/process.h"
#include "vm/scheduler/scheduler.h"

namespace clause {
namespace {

// Asks a few processes at a time. Waking them all at once would put the whole VM in one queue, ahead of real work.
class Survey : public std::enable_shared_from_this<Survey> {
public:
  Survey(std::function<void(Context&)> callback, std::function<void()> done)
      : callback_(std::move(callback)), done_(std::move(done)) {}

  void start() {
    // Each running or queued process may keep one question waiting, which must not hold up the rest.
    size_t at_once = Scheduler::with_spares().size();
    for (const Scheduler& scheduler : Scheduler::with_spares()) at_once += scheduler.queued_processes();
    for (at_once = std::min<size_t>(at_once, outstanding_requests_limit); at_once > 0; --at_once) ask_next();
    count_answer();
  }

private:
  void ask_next() {
    for (size_t index = next_++; index < pids_.size(); index = next_++) {
      Signal* question =
          Signal::with_callback([self = shared_from_this()](Context* context) { self->answer(context); });
      if (try_post(pids_[index], question)) return;
      question->destroy();
      count_answer();
    }
  }

  void answer(Context* context) {
    ask_next();
    if (context != nullptr) callback_(*context);
    count_answer();
  }

  void count_answer() {
    if (unanswered_.fetch_sub(1, std::memory_order_acq_rel) == 1 && done_) done_();
  }

  const std::function<void(Context&)> callback_;
  const std::function<void()> done_;
  const std::vector<Term> pids_ = all_processes();
  std::atomic<size_t> next_{0};
  std::atomic<size_t> unanswered_{pids_.size() + 1};  // one more for start()
};

}  // namespace

std::unique_ptr<Attachment>& attachment(Context& context, const void* key) {
  auto& attachments = Process::of(context).rare_state().attachments;
  for (auto& [own_key, attached] : attachments) {
    if (own_key == key) return attached;
  }
  return attachments.emplace_back(key, nullptr).second;
}

void run_on_process(Term pid, std::function<void(Context*)> callback) {
  Signal* signal = Signal::with_callback(std::move(callback));
  if (try_post(pid, signal)) return;
  signal->callback()(nullptr);
  signal->destroy();
}

void run_on_every_process(std::function<void(Context&)> callback, std::function<void()> done) {
  std::make_shared<Survey>(std::move(callback), std::move(done))->start();
}

void move_messages_to_heap(Context& context) { Process::of(context).mailbox.move_all_to(context.heap); }

}  // namespace clause
