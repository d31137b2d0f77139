// ports/blocking_pool.h: threads for calls that no poller can wait for, and the cancelling of those calls.
//
// Threads: any thread may submit or cancel, and neither waits for a job. A job never runs on its caller's thread.
//
// The pool grows when no worker is idle and shrinks when idle. Only jobs that started in the last 10 ms count towards
// its limit, so stuck calls never starve others.
//
// A signal (on Windows, CancelSynchronousIo) cannot cancel a call by itself, since it may land just before the call
// starts. So each worker has one atomic word that holds its job's id and one of these states:
//
//   state       left by     for         when
//   running     worker      blocked     it is about to make a system call
//               canceller   cancelled   the job is between calls: its next one will be skipped
//   blocked     worker      running     the call has returned
//               canceller   signalled   the job may be inside the call
//   signalled   worker      cancelled   the call has returned. Until then a timer signals the thread, with back-off
//   cancelled   worker      (next job)  run() has returned; every blocking_call() meanwhile fails with ECANCELED
//
// The id keeps a late cancel off the next job, and a late signal only makes that job repeat its call. A call that
// completed keeps its result, so a descriptor that it opened is still closed. A call that no signal interrupts is
// abandoned: nothing waits for a worker, and the end of the program only for a FileChange.
#pragma once

#include <cerrno>
#include <cstddef>
#include <cstdint>
#include <memory>

namespace clause::ports {

class BlockingJob {
public:
  virtual ~BlockingJob() = default;
  // Runs on a worker, and wraps in blocking_call() each system call that may block.
  virtual void run() = 0;
  // Follows run(), and must not block. The worker already counts as idle, so a job that reports its result from here
  // leaves that worker to its caller's next job instead of making the pool grow.
  virtual void finish() {}
  // Called instead of run() when no thread can be started; the job should report EAGAIN. May be called on any thread,
  // from within submit_blocking_job() too.
  virtual void refuse() = 0;
  // Whether the job runs even if it is cancelled before it starts. It then starts in the state `cancelled`.
  virtual bool always_runs() const { return false; }
};

// Never reused, and never zero.
using BlockingJobId = uint64_t;

BlockingJobId submit_blocking_job(std::unique_ptr<BlockingJob> job);

// A job that has not started is destroyed here, unless it always runs. A job that has finished is left alone.
void cancel_blocking_job(BlockingJobId job);

// For a job that computes instead of making calls: whether the calling one was cancelled. A signal's handler may ask.
bool is_blocking_job_cancelled();

// Jobs that are queued or running.
size_t unfinished_blocking_jobs();

// While one exists, its thread's calls are made as if outside the pool: a cancel neither skips nor interrupts them.
class Uncancellable {
public:
  Uncancellable();
  Uncancellable(const Uncancellable&) = delete;
  Uncancellable& operator=(const Uncancellable&) = delete;
  ~Uncancellable();

private:
  void* worker_;
};

// The two halves of blocking_call(). The first returns false if the job was cancelled.
bool enter_blocking_call();
void leave_blocking_call();

// Makes a system call that returns -1 and sets errno on failure, and repeats it after EINTR. Once the calling job has
// been cancelled it fails with ECANCELED instead. Outside the pool there is nothing to cancel, and it only repeats.
template <class SystemCall>
auto blocking_call(SystemCall call) -> decltype(call()) {
  while (enter_blocking_call()) {
    const auto result = call();
    leave_blocking_call();
    if (result != -1 || errno != EINTR) return result;
  }
  errno = ECANCELED;
  return -1;
}

}  // namespace clause::ports
