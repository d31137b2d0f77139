// vm/files/blocking_calls.cpp: the job that answers a waiting process, and the attachment that cancels it.
//
// Threads: see the header.
#include "vm/files/blocking_calls.h"

#include "ports/blocking_pool.h"
#include "ports/output_stream.h"
#include "vm/data/posix_error.h"
#include "vm/exec/process_hooks.h"
#include "vm/process/messages.h"
#include "vm/scheduler/seeded.h"

namespace clause {
namespace {

class Call final : public ports::BlockingJob {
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

// Cancelling a job that has finished does nothing, so the id is never cleared.
struct LatestCall final : Attachment {
  void process_exited(Context& /*context*/, Term /*reason*/) override { ports::cancel_blocking_job(job); }
  ports::BlockingJobId job = 0;
};

}  // namespace

Term error_tuple(Heap& heap, int error) { return heap.tuple("error"_atom, posix_error(error)); }

void submit_blocking(Context& context, BlockingWork work) {
  static const char key = 0;
  std::unique_ptr<Attachment>& slot = attachment(context, &key);
  if (!slot) slot = std::make_unique<LatestCall>();
  // The call may wait for somebody who has yet to see a prompt.
  ports::flush_output();
  OutsideCall outside;
  static_cast<LatestCall&>(*slot).job =
      ports::submit_blocking_job(std::make_unique<Call>(context.id, std::move(work), outside.take_token()));
}

Result run_blocking(Context& context, BlockingWork work) {
  submit_blocking(context, std::move(work));
  return await_reply(context);
}

}  // namespace clause
