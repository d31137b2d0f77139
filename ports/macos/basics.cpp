// ports/macos/basics.cpp: what Linux and macOS do not do in any one way: semaphores, the names and clocks of threads,
// the executable's path, and a few details of files, addresses and errors.
//
// Threads: any.
#include <fcntl.h>
#include <mach-o/dyld.h>
#include <mach/mach.h>
#include <netinet/in.h>
#include <pthread.h>
#include <unistd.h>

#include <algorithm>
#include <climits>

#include "ports/error_names.h"
#include "ports/file_calls.h"
#include "ports/posix/calls.h"
#include "ports/posix/extensions.h"
#include "ports/this_program.h"
#include "ports/threads.h"

namespace clause::ports {
namespace {

constexpr int64_t kNanosecondsPerSecond = 1'000'000'000;

int64_t nanoseconds_of(const timespec& time) {
  return static_cast<int64_t>(static_cast<uint64_t>(time.tv_sec) * kNanosecondsPerSecond + time.tv_nsec);
}

int64_t nanoseconds_of(const time_value_t& time) {
  return time.seconds * kNanosecondsPerSecond + int64_t{time.microseconds} * 1000;
}

// POSIX's nameless semaphores are missing here. Mach's are system calls, which a signal's handler may make.
semaphore_t& semaphore_in(std::span<std::byte> state) { return *reinterpret_cast<semaphore_t*>(state.data()); }

}  // namespace

Semaphore::Semaphore() { semaphore_create(mach_task_self(), &semaphore_in(state_), SYNC_POLICY_FIFO, 0); }

void Semaphore::post() { semaphore_signal(semaphore_in(state_)); }

void Semaphore::wait() { semaphore_wait(semaphore_in(state_)); }

void Semaphore::wait_for(std::chrono::nanoseconds time) {
  semaphore_timedwait(semaphore_in(state_), {static_cast<unsigned>(time.count() / kNanosecondsPerSecond),
                                             static_cast<clock_res_t>(time.count() % kNanosecondsPerSecond)});
}

void name_this_thread(const char* name) { pthread_setname_np(name); }

ProcessorClock ProcessorClock::of_this_thread() {
  ProcessorClock clock;
  clock.id_ = pthread_mach_thread_np(pthread_self());
  return clock;
}

int64_t ProcessorClock::nanoseconds() const {
  thread_basic_info figures{};
  mach_msg_type_number_t size = THREAD_BASIC_INFO_COUNT;
  thread_info(static_cast<thread_t>(id_), THREAD_BASIC_INFO, reinterpret_cast<thread_info_t>(&figures), &size);
  return nanoseconds_of(figures.user_time) + nanoseconds_of(figures.system_time);
}

posix::FileTimes posix::times_of(const struct stat& status) {
  return {nanoseconds_of(status.st_mtimespec), nanoseconds_of(status.st_ctimespec)};
}

size_t posix::size_of_address(const sockaddr& address) { return address.sa_len; }

namespace system {

// Here fsync() leaves the bytes in the disk's own cache. Not every file system has the stronger call.
int sync_file(int descriptor, bool /*data_only*/) {
  const int error = posix::error_of([&] { return fcntl(descriptor, F_FULLFSYNC); });
  return error != ENOTSUP && error != ENOTTY ? error : posix::error_of([&] { return fsync(descriptor); });
}

// The path may be relative, so it is resolved at the start, before the working directory can change.
std::string own_executable_alias() {
  static const auto* const kPath = [] {
    std::string path(PATH_MAX, '\0');
    auto size = static_cast<uint32_t>(path.size());
    _NSGetExecutablePath(path.data(), &size);
    std::error_code ignored;
    return new std::string(std::filesystem::canonical(path.c_str(), ignored));
  }();
  return *kPath;
}

std::filesystem::path own_executable() { return own_executable_alias(); }

std::vector<std::string> own_executable_names() { return {own_executable_alias()}; }

const char* other_error_name(int error) {
  switch (error) {
    case EDQUOT: return "EDQUOT";
    case EHOSTDOWN: return "EHOSTDOWN";
    case EPFNOSUPPORT: return "EPFNOSUPPORT";
    case ESHUTDOWN: return "ESHUTDOWN";
    case ESOCKTNOSUPPORT: return "ESOCKTNOSUPPORT";
    case ESTALE: return "ESTALE";
    default: return nullptr;
  }
}

}  // namespace system
}  // namespace clause::ports
