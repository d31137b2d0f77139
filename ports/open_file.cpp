// ports/open_file.cpp: an open file, with its read-ahead and its delayed writes.
//
// Threads: see the header. The list of files that delay their writes has a mutex of its own.
#include "ports/open_file.h"

#include <algorithm>
#include <array>
#include <functional>
#include <map>
#include <semaphore>

#include "ports/blocking_pool.h"
#include "ports/file_change.h"
#include "ports/output_stream.h"
#include "ports/reactor.h"
#include "ports/shortcuts.h"

namespace clause::ports {
namespace {

constexpr size_t kLineChunkBytes = 1024;
// Copying more than this would hold up a scheduler for longer than a time slice.
constexpr size_t kMostBytesWithoutPool = size_t{256} * 1024;

// A short write to a local disk only copies into the kernel's cache, which takes far less than a hand-over to the pool.
// But the kernel may hold it up, and will not say so beforehand. One that was slow therefore sends all writes to the
// pool for twenty times as long, which bounds the share of a scheduler's time that waiting can take.
class QuickWrite {
public:
  static constexpr size_t kMostBytes = size_t{64} * 1024;

  bool is_advisable() const { return start_ >= barred_until.load(std::memory_order_relaxed); }

  void note_end() const {
    constexpr int kPenaltyFactor = 20;
    const Clock::duration taken = Clock::now() - start_;
    if (taken > std::chrono::milliseconds(1)) barred_until = start_ + kPenaltyFactor * taken;
  }

private:
  using Clock = std::chrono::steady_clock;
  static inline std::atomic<Clock::time_point> barred_until{};
  const Clock::time_point start_ = Clock::now();
};

struct DelayingFiles {
  std::mutex mutex;
  std::map<const OpenFile*, std::weak_ptr<OpenFile>> files;
};

DelayingFiles& delaying_files() {
  static auto& instance = *new DelayingFiles;
  return instance;
}

std::atomic<int> loss_without_owner{0};

// A reader that has gone wanted no more, and a cancelled write was not to be finished.
void note_loss(int error) {
  if (error != 0 && error != EPIPE && error != ECANCELED) loss_without_owner = error;
}

// Work that nobody waits for. If it is refused, the bytes stay held until the file is closed or the program ends.
class Chore final : public BlockingJob {
public:
  explicit Chore(std::function<void()> work) : work_(std::move(work)) {}
  void run() override { work_(); }
  void refuse() override {}

private:
  std::function<void()> work_;
};

bool is_standard_output(FileId file) {
  static const std::array<FileId, 2> outputs = [] {
    const Uncancellable uncancellable;
    FileInfo output, errors;
    system::read_status(kStandardOutput, output);
    system::read_status(kStandardError, errors);
    return std::array{output.id(), errors.id()};
  }();
  return std::ranges::count(outputs, file) != 0;
}

// So that a write to /dev/stdout does not overtake what io has printed.
void await_printed_text() {
  if (flush_output()) return;
  auto written = std::make_shared<std::binary_semaphore>(0);
  flush_output_before_child([written] { written->release(); });
  written->acquire();
}

std::span<uint8_t> bytes_of(std::string& text) { return {reinterpret_cast<uint8_t*>(text.data()), text.size()}; }

}  // namespace

OpenFile::OpenFile(UniqueDescriptor descriptor, const OpenModes& modes)
    : owned_(std::move(descriptor)), number_(owned_.get()), modes_(modes) {}

OpenFile::~OpenFile() {
  if (modes_.delay_bytes == 0) return;
  const std::lock_guard guard(delaying_files().mutex);
  delaying_files().files.erase(this);
}

int OpenFile::open(const std::string& path, const OpenModes& modes, Patience patience,
                   std::shared_ptr<OpenFile>& file) {
  UniqueDescriptor descriptor;
  if (patience == Patience::none) {
    if (modes.write || modes.directory) return kWouldBlock;
    if (const int error = system::open_cached(path, descriptor)) return error;
  } else if (const int error = system::open_file(path, modes, descriptor)) {
    return error;
  }
  FileInfo info;
  if (const int error = system::read_status(descriptor.get(), info)) return error;
  if (info.type == FileType::directory && !modes.directory) return EISDIR;

  file = std::make_shared<OpenFile>(std::move(descriptor), modes);
  if (info.type == FileType::regular) {
    file->medium_ = Medium::regular;
    file->id_ = info.id();
    file->initial_size_ = info.size;
  }
  file->shares_standard_output_ = modes.write && is_standard_output(info.id());
  file->allows_quick_writes_ = modes.write && !modes.sync && modes.delay_bytes == 0 && !file->shares_standard_output_ &&
                               file->medium_ == Medium::regular && system::is_on_local_disk(file->number_);
  if (modes.delay_bytes > 0) {
    const std::lock_guard guard(delaying_files().mutex);
    delaying_files().files.emplace(file.get(), file);
  }
  return 0;
}

int OpenFile::in_memory(std::string_view contents, const OpenModes& modes, std::shared_ptr<OpenFile>& file) {
  UniqueDescriptor descriptor;
  if (const int error = system::open_nameless_file(descriptor)) return error;
  file = std::make_shared<OpenFile>(std::move(descriptor), OpenModes{.read = modes.read, .write = modes.write});
  file->medium_ = Medium::memory;
  file->initial_size_ = contents.size();
  return file->write_all(0, contents);
}

std::shared_ptr<OpenFile> OpenFile::standard_input() {
  auto file = std::make_shared<OpenFile>(UniqueDescriptor(), OpenModes{.read = true});
  file->number_ = kStandardInput;
  return file;
}

std::unique_lock<std::mutex> OpenFile::lock(Patience patience) {
  return patience == Patience::wait ? std::unique_lock(mutex_) : std::unique_lock(mutex_, std::try_to_lock);
}

int OpenFile::read_once(int64_t offset, std::span<uint8_t> out, size_t& count, Patience patience) {
  if (modes_.directory) return EISDIR;
  if (may_block(patience) && out.size() > kMostBytesWithoutPool) return kWouldBlock;
  const auto read = may_block(patience) ? system::read_without_waiting : system::read_once;
  const int64_t result = read(number_, {reinterpret_cast<char*>(out.data()), out.size()}, offset);
  if (result < 0) return may_block(patience) ? kWouldBlock : errno;
  count = static_cast<size_t>(result);
  return 0;
}

int OpenFile::fill_ahead(size_t size, Patience patience) {
  ahead_.resize(size);
  ahead_used_ = 0;
  size_t count = 0;
  const int error = read_once(kAtPosition, bytes_of(ahead_), count, patience);
  ahead_.resize(count);
  return error;
}

int OpenFile::read_some(std::span<uint8_t> out, size_t& done, Patience patience) {
  if (!modes_.read) return EBADF;
  if (const int error = flush(patience)) return error;
  out = out.subspan(done);
  size_t count = 0;
  if (ahead().empty() && out.size() >= modes_.read_ahead) {
    if (const int error = read_once(kAtPosition, out, count, patience)) return error;
  } else {
    if (const int error = ahead().empty() ? fill_ahead(modes_.read_ahead, patience) : 0) return error;
    count = ahead().copy(reinterpret_cast<char*>(out.data()), out.size());
    ahead_used_ += count;
  }
  done += count;
  return 0;
}

int OpenFile::read(std::span<uint8_t> out, size_t& done, Patience patience) {
  while (done < out.size()) {
    const size_t before = done;
    if (const int error = read_some(out, done, patience)) return error;
    if (done == before) break;
    // A cached file that has given as much as it held a moment ago need not be asked for its end.
    if (modes_.read_whole && patience == Patience::none && done == initial_size_) break;
  }
  return 0;
}

int OpenFile::read_at(int64_t offset, std::span<uint8_t> out, size_t& done, Patience patience) {
  if (!modes_.read) return EBADF;
  if (const int error = flush(patience)) return error;
  for (size_t count = 1; done < out.size() && count > 0; done += count) {
    const int error = read_once(offset + static_cast<int64_t>(done), out.subspan(done), count, patience);
    if (error != 0) return error;
  }
  return 0;
}

int OpenFile::read_line(std::string& line, Patience patience) {
  if (!modes_.read) return EBADF;
  if (const int error = flush(patience)) return error;
  for (;;) {
    const size_t newline = ahead().find('\n');
    const std::string_view part = newline == std::string_view::npos ? ahead() : ahead().substr(0, newline + 1);
    line.append(part);
    ahead_used_ += part.size();
    if (newline != std::string_view::npos) return 0;
    if (may_block(patience) && line.size() > kMostBytesWithoutPool) return kWouldBlock;
    if (const int error = fill_ahead(std::max(modes_.read_ahead, kLineChunkBytes), patience)) return error;
    if (ahead().empty()) return 0;
  }
}

// Leaves in `bytes` what was not written.
int OpenFile::write_all(int64_t offset, std::string_view& bytes) {
  if (shares_standard_output_) await_printed_text();
  if (medium_ != Medium::regular) return write_until_cancelled(offset, bytes);
  const FileChange change;
  const Uncancellable uncancellable;
  return change.is_too_late() ? ECANCELED : write_until_cancelled(offset, bytes);
}

int OpenFile::write_until_cancelled(int64_t offset, std::string_view& bytes) {
  while (!bytes.empty()) {
    const int64_t count = system::write_once(number_, bytes, offset);
    if (count < 0) return errno;
    bytes.remove_prefix(static_cast<size_t>(count));
    if (offset != kAtPosition) offset += count;
  }
  return 0;
}

int OpenFile::flush(Patience patience) {
  if (late_error_ == 0 && held_.empty()) return 0;
  int error = std::exchange(late_error_, 0);
  if (error == 0) {
    if (may_block(patience)) return kWouldBlock;
    std::string_view rest = held_;
    error = write_all(kAtPosition, rest);
  }
  held_.clear();
  owes_bytes_.store(false, std::memory_order_relaxed);
  return error;
}

void OpenFile::hold(std::string_view bytes) {
  held_.append(bytes);
  owes_bytes_.store(true, std::memory_order_relaxed);
  if (flush_scheduled_) return;
  flush_scheduled_ = post_to_reactor_after(modes_.delay, [weak = weak_from_this()] {
    if (weak.expired()) return;
    submit_blocking_job(std::make_unique<Chore>([weak] {
      if (const auto file = weak.lock()) file->flush_after_delay();
    }));
  });
}

void OpenFile::flush_after_delay() {
  const auto guard = lock(Patience::wait);
  flush_scheduled_ = false;
  late_error_ = flush(Patience::wait);
  owes_bytes_.store(late_error_ != 0, std::memory_order_relaxed);
}

void OpenFile::give_back_ahead() {
  if (ahead().empty()) return;
  const Uncancellable uncancellable;
  int64_t position = 0;
  if (system::seek_file(number_, Origin::current, -static_cast<int64_t>(ahead().size()), position) != 0) return;
  ahead_used_ = ahead_.size();
}

// Prepares for a call that may block, after which the descriptor is where the user takes it to be.
int OpenFile::settle(Patience patience) {
  if (may_block(patience)) return kWouldBlock;
  give_back_ahead();
  return flush(patience);
}

int OpenFile::write(std::string_view bytes, Patience patience) {
  if (!modes_.write) return EBADF;
  if (late_error_ == 0 && held_.size() + bytes.size() < modes_.delay_bytes) {
    give_back_ahead();
    hold(bytes);
    return 0;
  }
  return write_at(kAtPosition, bytes, patience);
}

int OpenFile::write_at(int64_t offset, std::string_view bytes, Patience patience) {
  if (!modes_.write) return EBADF;
  if (may_block(patience) && allows_quick_writes_ && bytes.size() <= QuickWrite::kMostBytes) {
    const QuickWrite write;
    if (!write.is_advisable()) return kWouldBlock;
    const int error = write_at(offset, bytes, Patience::wait);
    write.note_end();
    return error;
  }
  if (const int error = settle(patience)) return error;
  return write_all(offset, bytes);
}

int OpenFile::seek(Origin origin, int64_t offset, int64_t& position, Patience patience) {
  // Only finding the end asks the file system.
  if (may_block(patience) && (origin == Origin::end || medium_ == Medium::stream)) return kWouldBlock;
  if (const int error = flush(patience)) return error;
  if (origin == Origin::current) offset -= static_cast<int64_t>(ahead().size());
  if (const int error = system::seek_file(number_, origin, offset, position)) return error;
  ahead_used_ = ahead_.size();
  return 0;
}

int OpenFile::truncate(Patience patience) {
  if (!modes_.write) return EINVAL;
  if (const int error = settle(patience)) return error;
  int64_t position = 0;
  const int error = system::seek_file(number_, Origin::current, 0, position);
  return error != 0 ? error : system::truncate_file(number_, position);
}

int OpenFile::sync(bool data_only, Patience patience) {
  if (const int error = settle(patience)) return error;
  return system::sync_file(number_, data_only);
}

int OpenFile::advise(int64_t offset, int64_t length, Advice advice, Patience patience) {
  if (const int error = settle(patience)) return error;
  return system::advise_file(number_, offset, length, advice);
}

int OpenFile::allocate(int64_t offset, int64_t length, Patience patience) {
  if (!modes_.write) return EBADF;
  if (const int error = settle(patience)) return error;
  return system::allocate_file(number_, offset, length);
}

int OpenFile::read_info(FileInfo& info, Patience patience) {
  if (const int error = settle(patience)) return error;
  return system::read_status(number_, info);
}

int OpenFile::close(Patience patience) {
  // Closing what has been written to may send it to its disk or server.
  if (may_block(patience) && (modes_.write || medium_ == Medium::stream)) return kWouldBlock;
  const int flush_error = flush(patience);
  const int close_error = owned_ ? system::close_descriptor(owned_.release()) : 0;
  number_ = -1;
  ahead_ = std::string();
  ahead_used_ = 0;
  held_ = std::string();
  return flush_error != 0 ? flush_error : close_error;
}

void OpenFile::abandon() {
  if (const auto guard = lock(Patience::none)) {
    if (!is_open() || close(Patience::none) != kWouldBlock) return;
  }
  submit_blocking_job(std::make_unique<Chore>([file = shared_from_this()] {
    const auto guard = file->lock(Patience::wait);
    note_loss(file->close(Patience::wait));
  }));
}

void OpenFile::flush_all(Medium medium) {
  std::unique_lock guard(delaying_files().mutex);
  const auto files = delaying_files().files;
  guard.unlock();
  for (const auto& [address, weak] : files) {
    const auto file = weak.lock();
    if (!file || file->medium_ != medium || !file->owes_bytes_.load()) continue;
    const auto file_guard = file->lock(Patience::wait);
    note_loss(file->flush(Patience::wait));
  }
}

int OpenFile::unreported_loss() { return loss_without_owner; }

}  // namespace clause::ports
