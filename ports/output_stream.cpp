// ports/output_stream.cpp: one queue for each file that inherited descriptors lead to.
//
// Threads: each queue has a mutex, which is never held across a call that may block or a call to an observer. While
// `writing_` is set, one writer owns the bytes of the first entry and reads them without the mutex.
#include "ports/output_stream.h"

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <list>
#include <map>
#include <mutex>
#include <utility>
#include <vector>

#include "ports/blocking_pool.h"
#include "ports/file_calls.h"
#include "ports/os_signals.h"
#include "ports/output_entry.h"
#include "ports/shortcuts.h"

namespace clause::ports {
namespace {

using Clock = std::chrono::steady_clock;
using Entry = OutputEntry;
using Lock = std::unique_lock<std::mutex>;

constexpr size_t kChunkBytes = size_t{64} * 1024;
constexpr size_t kCrowdedBytes = 4 * kChunkBytes;
constexpr auto kStaleAfter = std::chrono::milliseconds(2);

std::atomic<size_t> unwritten_text{0};      // Printed bytes in all queues.
std::atomic<Clock::rep> buffered_since{0};  // When the oldest text that nobody has flushed was printed, or 0.
std::atomic<bool> reader_gone{false};

// Calls that must wait until the mutex is released. Declared before the lock, so that they run after it.
class Notices {
public:
  Notices() = default;
  Notices(const Notices&) = delete;
  Notices& operator=(const Notices&) = delete;
  ~Notices() {
    for (auto& call : calls_) call();
  }
  void add(std::function<void()> call) { calls_.push_back(std::move(call)); }

private:
  std::vector<std::function<void()>> calls_;
};

class Queue {
public:
  Queue(const FileInfo& file, Queue* next)
      : file_(file.id()), is_pipe_(file.type == FileType::other), writes_without_waiting_(is_pipe_), next_(next) {}

  bool leads_to(const FileInfo& file) const { return file.id() == file_; }
  Queue* next() const { return next_; }

  PrintResult print(int descriptor, std::string_view text, bool hears_errors) {
    Notices notices;
    const Lock lock(mutex_);
    if (hears_errors && text_error_ != 0) return {.error = std::exchange(text_error_, 0)};
    if (text.empty()) return {};
    if (!can_extend_last(descriptor, nullptr)) entries_.push_back({.descriptor = descriptor});
    entries_.back().append_text(text);
    const size_t queued = unwritten_text.fetch_add(text.size()) + text.size();
    if (descriptor == kStandardError || entries_.back().bytes.size() >= kChunkBytes) {
      start_writing(notices);
    } else if (buffered_since.load(std::memory_order_relaxed) == 0) {
      buffered_since.store(Clock::now().time_since_epoch().count(), std::memory_order_relaxed);
    }
    return {.crowded = queued > kCrowdedBytes, .queued = queued};
  }

  void push(Entry entry) {
    Notices notices;
    const Lock lock(mutex_);
    if (!entry.then && entry.bytes.size() < kChunkBytes && can_extend_last(entry.descriptor, entry.observer.get())) {
      entries_.back().bytes.append(entry.bytes);
    } else {
      entries_.push_back(std::move(entry));
    }
    start_writing(notices);
  }

  void flush() {
    Notices notices;
    const Lock lock(mutex_);
    start_writing(notices);
  }

  void discard(const OutputObserver& observer) {
    Notices notices;
    const Lock lock(mutex_);
    const Entry* in_flight = writing_ && !entries_.empty() ? &entries_.front() : nullptr;
    if (in_flight != nullptr && in_flight->observer.get() == &observer) {
      entries_.front().discarded = true;
      notices.add([job = job_] { cancel_blocking_job(job); });
    }
    entries_.remove_if([&](const Entry& entry) { return &entry != in_flight && entry.observer.get() == &observer; });
  }

  void discard_all_but_text() {
    for (Lock lock(mutex_);; lock.lock()) {
      const auto found = std::ranges::find_if(entries_, [](auto& entry) { return entry.observer && !entry.discarded; });
      if (found == entries_.end()) return;
      const std::shared_ptr<OutputObserver> observer = found->observer;
      lock.unlock();
      discard(*observer);
    }
  }

  // Without a deadline the caller writes, if nobody else is: a short program then never starts a thread.
  int drain(std::optional<Clock::time_point> deadline) {
    auto drained = std::make_shared<std::atomic<bool>>(false);
    const auto is_drained = [&] { return drained->load(); };
    Lock lock(mutex_);
    if (entries_.empty()) return std::exchange(text_error_, 0);
    entries_.push_back({.then = [this, drained] {
      const Lock marker_lock(mutex_);
      *drained = true;
      marker_reached_.notify_all();
    }});
    const bool writes_here = !deadline && !std::exchange(writing_, true);
    lock.unlock();
    if (writes_here) {
      while (!is_drained() && write_first()) {
      }
      stop_writing();
    } else {
      flush();
    }
    lock.lock();
    if (deadline) {
      marker_reached_.wait_until(lock, *deadline, is_drained);
    } else {
      marker_reached_.wait(lock, is_drained);
    }
    return std::exchange(text_error_, 0);
  }

private:
  class Writer final : public BlockingJob {
  public:
    explicit Writer(Queue& queue) : queue_(queue) {}
    Writer(const Writer&) = delete;
    Writer& operator=(const Writer&) = delete;
    // Here, because a job that is cancelled early never runs.
    ~Writer() override { queue_.stop_writing(); }
    void run() override {
      while (queue_.write_first()) {
      }
    }
    void refuse() override {
      Notices notices;
      const Lock lock(queue_.mutex_);
      queue_.account(-1, EAGAIN, notices);
    }

  private:
    Queue& queue_;
  };

  bool can_extend_last(int descriptor, const OutputObserver* observer) const {
    if (entries_.empty() || (writing_ && entries_.size() == 1)) return false;
    const Entry& last = entries_.back();
    return last.descriptor == descriptor && last.observer.get() == observer && last.bytes.size() < kChunkBytes;
  }

  // Removes leading entries that have nothing to write, and says whether any entry remains.
  bool skip_finished(Notices& notices) {
    while (!entries_.empty() && (entries_.front().discarded || entries_.front().rest().empty())) {
      if (entries_.front().then) notices.add(std::move(entries_.front().then));
      entries_.pop_front();
    }
    return !entries_.empty();
  }

  // Records the outcome of one write from the first entry.
  void account(int64_t count, int error, Notices& notices) {
    Entry& entry = entries_.front();
    const size_t settled = count >= 0 ? static_cast<size_t>(count) : entry.rest().size();
    entry.done += settled;
    if (entry.discarded) return;
    if (!entry.observer) {
      unwritten_text.fetch_sub(settled);
      if (count < 0 && error != EPIPE) text_error_ = error;
      if (count < 0 && error == EPIPE && !reader_gone.exchange(true)) report_signal(OsSignal::sigpipe);
    } else if (count >= 0) {
      notices.add([observer = entry.observer, settled] { observer->written(settled); });
    } else {
      const std::shared_ptr<OutputObserver> observer = entry.observer;
      entries_.remove_if([&](const Entry& other) { return other.observer == observer; });
      notices.add([observer, error] { observer->failed(error); });
    }
  }

  // Writes what can go without waiting, and leaves the rest to the pool.
  void start_writing(Notices& notices) {
    if (writing_) return;
    while (skip_finished(notices)) {
      if (write_without_waiting(notices)) continue;
      writing_ = true;
      notices.add([this] { submit_writer(); });
      return;
    }
  }

  std::string_view next_piece() const {
    const Entry& entry = entries_.front();
    if (entry.observer) return entry.rest().substr(0, kChunkBytes);
    return is_pipe_ ? entry.next_lines() : entry.rest();
  }

  bool write_without_waiting(Notices& notices) {
    if (!writes_without_waiting_) return false;
    const Entry& entry = entries_.front();
    const int64_t count = system::write_without_waiting(entry.descriptor, next_piece());
    if (count < 0 && errno == EOPNOTSUPP) writes_without_waiting_ = false;
    if (count > 0) account(count, 0, notices);
    return count > 0;
  }

  void submit_writer() {
    const BlockingJobId job = submit_blocking_job(std::make_unique<Writer>(*this));
    Lock lock(mutex_);
    job_ = std::max(job_, job);
    // discard() may have come before the job's id was known.
    const bool discarded = !entries_.empty() && entries_.front().discarded;
    lock.unlock();
    if (discarded) cancel_blocking_job(job);
  }

  // One blocking write, by whoever set `writing_`. Returns false when there is nothing more for that writer to do.
  bool write_first() {
    Notices notices;
    Lock lock(mutex_);
    if (!skip_finished(notices)) return false;
    const int descriptor = entries_.front().descriptor;
    const std::string_view bytes = next_piece();
    lock.unlock();
    const int64_t count = system::write_once(descriptor, bytes);
    const int error = errno;
    if (count < 0 && error == ECANCELED) return false;
    lock.lock();
    account(count, error, notices);
    return skip_finished(notices);
  }

  void stop_writing() {
    Notices notices;
    const Lock lock(mutex_);
    writing_ = false;
    start_writing(notices);
  }

  const FileId file_;
  const bool is_pipe_;
  bool writes_without_waiting_;
  Queue* const next_;
  std::mutex mutex_;
  std::condition_variable marker_reached_;
  std::list<Entry> entries_;
  bool writing_ = false;
  BlockingJobId job_ = 0;
  int text_error_ = 0;
};

// Queues are added at the head and never freed, so the list is walked without a lock.
std::atomic<Queue*> all_queues{nullptr};

Queue& find_queue(int descriptor) {
  static std::mutex mutex;
  static auto& known = *new std::map<int, Queue*>;
  const Lock lock(mutex);
  Queue*& queue = known[descriptor];
  if (queue != nullptr) return *queue;
  FileInfo file;
  const Uncancellable uncancellable;
  system::read_status(descriptor, file);  // Closed descriptors share a queue, on which every write fails.
  queue = all_queues.load();
  while (queue != nullptr && !queue->leads_to(file)) queue = queue->next();
  if (queue == nullptr) {
    queue = new Queue(file, all_queues.load());
    all_queues.store(queue);
  }
  return *queue;
}

Queue& queue_of(int descriptor) {
  if (descriptor != kStandardOutput) return find_queue(descriptor);
  static Queue& standard_output = find_queue(kStandardOutput);
  return standard_output;
}

}  // namespace

PrintResult print_output(int descriptor, std::string_view text) {
  if (descriptor != kStandardOutput) flush_output();
  return queue_of(descriptor).print(descriptor, text, true);
}

size_t print_output_regardless(int descriptor, std::string_view text) {
  if (descriptor != kStandardOutput) flush_output();
  return queue_of(descriptor).print(descriptor, text, false).queued;
}

void write_output(int descriptor, std::string bytes, std::shared_ptr<OutputObserver> observer) {
  flush_output();
  queue_of(descriptor).push({.descriptor = descriptor, .bytes = std::move(bytes), .observer = std::move(observer)});
}

void discard_output(int descriptor, const OutputObserver& observer) { queue_of(descriptor).discard(observer); }

void when_output_written(int descriptor, std::function<void()> then) {
  queue_of(descriptor).push({.then = std::move(then)});
}

bool flush_output() {
  if (unwritten_text.load() == 0) return true;
  buffered_since.store(0, std::memory_order_relaxed);
  for (Queue* queue = all_queues.load(); queue != nullptr; queue = queue->next()) queue->flush();
  return unwritten_text.load() == 0;
}

void flush_stale_output() {
  const Clock::rep since = buffered_since.load(std::memory_order_relaxed);
  if (since == 0 || Clock::now().time_since_epoch() - Clock::duration(since) < kStaleAfter) return;
  buffered_since.store(0, std::memory_order_relaxed);
  flush_output();
}

void flush_output_before_child(std::function<void()> then) {
  when_output_written(kStandardOutput, [then = std::move(then)] { when_output_written(kStandardError, then); });
}

bool has_reader_gone() { return reader_gone.load(); }

int flush_output_at_exit(std::optional<std::chrono::milliseconds> patience) {
  std::optional<Clock::time_point> deadline;
  if (patience) {
    deadline = Clock::now() + *patience;
    flush_output();
  }
  int first_error = 0;
  for (Queue* queue = all_queues.load(); queue != nullptr; queue = queue->next()) {
    const int error = queue->drain(deadline);
    if (first_error == 0) first_error = error;
  }
  return first_error;
}

int flush_printed_text_at_exit() {
  using namespace std::chrono_literals;
  for (Queue* queue = all_queues.load(); queue != nullptr; queue = queue->next()) queue->discard_all_but_text();
  // With so much queued, the last printer is still waiting, and the reader may well be stuck.
  return flush_output_at_exit(unwritten_text.load() > kCrowdedBytes ? 100ms : 10s);
}

}  // namespace clause::ports
