// vm/process/hooks.cpp: attachments, and callbacks that travel as signals.
//
// Threads: as exec/process_hooks.h says.
#include "vm/exec/process_hooks.h"

#include "vm/process/process.h"
#include "vm/scheduler/system.h"

namespace clause {
namespace {

class Tour {
public:
  Tour(std::function<void(Context&)> callback, std::function<void()> done, size_t stops)
      : callback_(std::move(callback)), done_(std::move(done)), stops_left_(stops) {}

  void stop_at(Context* context) {
    if (context != nullptr) callback_(*context);
    if (stops_left_.fetch_sub(1, std::memory_order_acq_rel) == 1 && done_) done_();
  }

private:
  std::function<void(Context&)> callback_;
  std::function<void()> done_;
  std::atomic<size_t> stops_left_;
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
  const std::vector<Term> pids = all_processes();
  const auto tour = std::make_shared<Tour>(std::move(callback), std::move(done), pids.size() + 1);
  for (const Term pid : pids) run_on_process(pid, [tour](Context* context) { tour->stop_at(context); });
  tour->stop_at(nullptr);
}

void move_messages_to_heap(Context& context) { Process::of(context).mailbox.move_all_to(context.heap); }

}  // namespace clause
