// vm/files/blocking_calls.cpp: the job that answers a waiting process, and the attachment that cancels it.
//
// Threads: see the header.
#include "vm/files/blocking_calls.h"

#include <atomic>

#include "ports/blocking_pool.h"
#include "ports/output_stream.h"
#include "vm/context/process_hooks.h"
#include "vm/data/posix_error.h"
#include "vm/process/messages.h"
#include "vm/scheduler/seeded.h"

namespace clause {
namespace {

class Call : public ports::BlockingJob {
public:
  Call(Term caller, BlockingWork work, OutsideCall::Token token)
      : token_(std::move(token)), caller_(caller), work_(std::move(work)) {}
  void run() override { result_ = work_(heap_); }
  void finish() override { reply_to(caller_, result_); }
  void refuse() override { reply_to(caller_, error_tuple(heap_, EAGAIN)); }

private:
  OutsideCall::Token token_;  // first, so that it is dropped last
  Term caller_;
  BlockingWork work_;
  Heap heap_;
  Term result_ = Term::nil();
};

class CallInTurn final : public Call {
public:
  using Call::Call;
  bool always_runs() const override { return true; }
};

// The job of a process. Any thread may submit it, and the process may have exited by then.
class LatestJob {
public:
  void submit(std::unique_ptr<ports::BlockingJob> job) {
    const ports::BlockingJobId id = ports::submit_blocking_job(std::move(job));
    // The process may have had its reply, and submitted a later job.
    ports::BlockingJobId known = id_.load();
    while (known < id && !id_.compare_exchange_weak(known, id)) continue;
    if (cancelled_.load()) ports::cancel_blocking_job(id);
  }

  // Cancelling a job that has finished does nothing, so the id is never cleared.
  void cancel() {
    cancelled_.store(true);
    ports::cancel_blocking_job(id_.load());
  }

private:
  std::atomic<ports::BlockingJobId> id_{0};
  std::atomic<bool> cancelled_{false};
};

struct Canceller final : Attachment {
  void process_exited(Context& /*context*/, Term /*reason*/) override { job->cancel(); }
  const std::shared_ptr<LatestJob> job = std::make_shared<LatestJob>();
};

const std::shared_ptr<LatestJob>& prepare_to_block(Context& context) {
  static const char key = 0;
  std::unique_ptr<Attachment>& slot = attachment(context, &key);
  if (!slot) slot = std::make_unique<Canceller>();
  // The call may wait for somebody who has yet to see a prompt.
  ports::flush_output();
  return static_cast<Canceller&>(*slot).job;
}

}  // namespace

Term error_tuple(Heap& heap, int error) { return heap.tuple("error"_atom, posix_error(error)); }

void submit_blocking(Context& context, BlockingWork work) {
  LatestJob& job = *prepare_to_block(context);
  OutsideCall outside;
  job.submit(std::make_unique<Call>(context.id, std::move(work), outside.take_token()));
}

Result run_blocking(Context& context, BlockingWork work) {
  submit_blocking(context, std::move(work));
  return await_reply(context);
}

Result run_in_turn(Context& context, const std::shared_ptr<ports::CallByName>& call, BlockingWork work) {
  // No reply comes: the schedulers are stopping.
  if (call->is_too_late()) return await_reply(context);
  BlockingWork whole = [call, work = std::move(work)](Heap& heap) {
    const Term result = work(heap);
    call->end();
    return result;
  };
  OutsideCall outside;
  call->turn().when_come([job = prepare_to_block(context), caller = context.id, work = std::move(whole),
                          token = outside.take_token()]() mutable {
    job->submit(std::make_unique<CallInTurn>(caller, std::move(work), std::move(token)));
  });
  return await_reply(context);
}

}  // namespace clause
