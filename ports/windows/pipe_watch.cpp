// ports/windows/pipe_watch.cpp: our end of a child's pipe: an overlapped named pipe on the completion port.
//
// A read of no bytes tells when there is something to read. Nothing tells when there is room, so a write is begun with
// a copy of the bytes, and counts as made when it has completed.
// Threads: any, under the watch's mutex. Operations complete on the I/O thread, and may outlive the watch.
#include <algorithm>
#include <asio/post.hpp>
#include <asio/windows/overlapped_ptr.hpp>
#include <asio/windows/stream_handle.hpp>
#include <mutex>

#include "ports/child.h"
#include "ports/file_calls.h"
#include "ports/reactor_context.h"
#include "ports/windows/calls.h"

namespace clause::ports {
namespace {

constexpr DWORD kPipeBytes = 64 << 10;

int64_t failure(int error) {
  errno = error;
  return -1;
}

void call_soon(std::shared_ptr<Waiter> waiter) {
  asio::post(reactor_context(), [waiter = std::move(waiter)] { waiter->ready(); });
}

// Gives true if the call has already succeeded. The handler is called in any case.
template <class Call, class Handler>
bool begin(Call call, Handler handler) {
  asio::windows::overlapped_ptr operation(reactor_context(), std::move(handler));
  const bool has_succeeded = call(operation.get());
  const DWORD code = GetLastError();
  if (has_succeeded || code == ERROR_IO_PENDING) {
    operation.release();
  } else {
    operation.complete(asio::error_code(static_cast<int>(code), asio::error::get_system_category()), 0);
  }
  return has_succeeded;
}

class PipeWatch final : public Watch, public std::enable_shared_from_this<PipeWatch> {
public:
  explicit PipeWatch(int descriptor) : Watch(descriptor), pipe_(reactor_context()) {}

  int assign() {
    asio::error_code error;
    pipe_.assign(handle(), error);
    return windows::error_from(static_cast<DWORD>(error.value()));
  }

  // The system cancels a thread's operations when it ends, but not on a completion port.
  void when_readable(std::shared_ptr<Waiter> waiter) override {
    static char nothing;
    begin([&](OVERLAPPED* operation) { return ReadFile(handle(), &nothing, 0, nullptr, operation); },
          [waiter = std::move(waiter)](const asio::error_code& error, size_t) {
            if (error != asio::error::operation_aborted) waiter->ready();
          });
  }

  void when_writable(std::shared_ptr<Waiter> waiter) override {
    const std::lock_guard lock(mutex_);
    if (write_ && !write_->result) {
      writer_ = std::move(waiter);
    } else {
      call_soon(std::move(waiter));
    }
  }

  void when_failed(std::shared_ptr<Waiter> /*waiter*/) override {}

  int64_t read_some(std::span<char> buffer) override {
    DWORD count = 0;
    if (!PeekNamedPipe(handle(), nullptr, 0, nullptr, &count, nullptr)) {
      return GetLastError() == ERROR_BROKEN_PIPE ? 0 : failure(windows::last_error());
    }
    if (count == 0) return failure(EAGAIN);
    // The bytes are there, so this does not wait. The low bit keeps it from the completion port.
    thread_local const UniqueDescriptor done = windows::own(CreateEventW(nullptr, TRUE, FALSE, nullptr));
    OVERLAPPED operation{.hEvent = LongToHandle(done.get() | 1)};
    const auto size = static_cast<DWORD>(std::min<size_t>(buffer.size(), count));
    const bool has_begun =
        ReadFile(handle(), buffer.data(), size, nullptr, &operation) || GetLastError() == ERROR_IO_PENDING;
    return has_begun && GetOverlappedResult(handle(), &operation, &count, TRUE) ? count
                                                                                : failure(windows::last_error());
  }

  int64_t write_some(std::string_view header, std::string_view body) override {
    const std::lock_guard lock(mutex_);
    if (write_) {
      if (!write_->result) return failure(EAGAIN);
      const auto [error, count] = *std::exchange(write_, nullptr)->result;
      return error != 0 ? failure(error) : static_cast<int64_t>(count);
    }
    const auto write = std::make_shared<Write>();
    write->bytes.append(header).append(body.substr(0, kPipeBytes - header.size()));
    const auto size = static_cast<DWORD>(write->bytes.size());
    if (size == 0) return 0;
    const auto finish = [write, weak = weak_from_this()](const asio::error_code& error, size_t count) {
      if (const auto watch = weak.lock())
        watch->finish(*write, windows::error_from(static_cast<DWORD>(error.value())), count);
    };
    if (begin([&](OVERLAPPED* operation) { return WriteFile(handle(), write->bytes.data(), size, nullptr, operation); },
              finish))
      return size;
    write_ = write;
    return failure(EAGAIN);
  }

  size_t readable_bytes() override {
    DWORD count = 0;
    return PeekNamedPipe(handle(), nullptr, 0, nullptr, &count, nullptr) ? count : 0;
  }

private:
  struct Write {
    std::string bytes;
    std::optional<std::pair<int, size_t>> result;  // An errno, and a count.
  };

  HANDLE handle() const { return windows::handle_of(descriptor()); }

  void finish(Write& write, int error, size_t count) {
    std::unique_lock lock(mutex_);
    write.result = {error, count};
    const std::shared_ptr<Waiter> waiter = &write == write_.get() ? std::move(writer_) : nullptr;
    lock.unlock();
    if (waiter) waiter->ready();
  }

  asio::windows::stream_handle pipe_;  // Closing it cancels what is under way.
  std::mutex mutex_;
  std::shared_ptr<Write> write_;  // The one that had to wait, until its result has been given.
  std::shared_ptr<Waiter> writer_;
};

}  // namespace

// The child's end is not overlapped, since few programs could use such a one. The name admits one client: us.
int ChildPipe::open(Direction direction) {
  if (const int error = start_reactor()) return error;
  const bool we_write = direction == Direction::to_child;
  const std::wstring name = windows::wide(R"(\\.\pipe\clause-)" + random_name());
  const DWORD modes =
      (we_write ? PIPE_ACCESS_OUTBOUND : PIPE_ACCESS_INBOUND) | FILE_FLAG_OVERLAPPED | FILE_FLAG_FIRST_PIPE_INSTANCE;
  UniqueDescriptor end = windows::own(CreateNamedPipeW(name.c_str(), modes, PIPE_TYPE_BYTE | PIPE_REJECT_REMOTE_CLIENTS,
                                                       1, kPipeBytes, kPipeBytes, 0, nullptr));
  if (!end) return windows::last_error();
  const DWORD access = we_write ? GENERIC_READ | FILE_WRITE_ATTRIBUTES : GENERIC_WRITE | FILE_READ_ATTRIBUTES;
  if (const int error = windows::open_handle(name, access, OPEN_EXISTING, 0, theirs)) return error;
  const auto watch = std::make_shared<PipeWatch>(end.get());
  if (const int error = watch->assign()) return error;
  end.release();
  ours = watch;
  return 0;
}

}  // namespace clause::ports
