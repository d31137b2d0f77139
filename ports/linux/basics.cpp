// ports/linux/basics.cpp: what Linux and macOS do not do in any one way: semaphores, the names and clocks of threads,
// the executable's path, and a few details of files, addresses and errors.
//
// Threads: any.
#include <netinet/in.h>
#include <netpacket/packet.h>
#include <pthread.h>
#include <semaphore.h>
#include <sys/auxv.h>
#include <unistd.h>

#include <cstring>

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
  // Only equality matters for a file that is dated centuries away.
  return static_cast<int64_t>(static_cast<uint64_t>(time.tv_sec) * kNanosecondsPerSecond + time.tv_nsec);
}

int64_t read_clock(clockid_t clock) {
  timespec time{};
  clock_gettime(clock, &time);
  return nanoseconds_of(time);
}

sem_t* semaphore_in(std::span<std::byte> state) { return reinterpret_cast<sem_t*>(state.data()); }

}  // namespace

Semaphore::Semaphore() {
  static_assert(sizeof(sem_t) <= sizeof state_);
  sem_init(semaphore_in(state_), 0, 0);
}

void Semaphore::post() { sem_post(semaphore_in(state_)); }

void Semaphore::wait() { sem_wait(semaphore_in(state_)); }

void Semaphore::wait_for(std::chrono::nanoseconds time) {
  const int64_t end = read_clock(CLOCK_MONOTONIC) + time.count();
  const timespec until{end / kNanosecondsPerSecond, end % kNanosecondsPerSecond};
  sem_clockwait(semaphore_in(state_), CLOCK_MONOTONIC, &until);
}

void name_this_thread(const char* name) { pthread_setname_np(pthread_self(), name); }

ProcessorClock ProcessorClock::of_this_thread() {
  ProcessorClock clock;
  if (clockid_t id{}; pthread_getcpuclockid(pthread_self(), &id) == 0) clock.id_ = id;
  return clock;
}

int64_t ProcessorClock::nanoseconds() const { return id_ != 0 ? read_clock(static_cast<clockid_t>(id_)) : 0; }

posix::FileTimes posix::times_of(const struct stat& status) {
  return {nanoseconds_of(status.st_mtim), nanoseconds_of(status.st_ctim)};
}

size_t posix::size_of_address(const sockaddr& address) {
  switch (address.sa_family) {
    case AF_INET6: return sizeof(sockaddr_in6);
    case AF_PACKET: return sizeof(sockaddr_ll);
    default: return sizeof address;
  }
}

namespace system {

int sync_file(int descriptor, bool data_only) {
  return posix::error_of([&] { return data_only ? fdatasync(descriptor) : fsync(descriptor); });
}

std::string own_executable_alias() { return "/proc/self/exe"; }

std::filesystem::path own_executable() { return std::filesystem::read_symlink(own_executable_alias()); }

// The path that was given to exec is that of a script, if a #! line started this executable; the first argument then
// has the executable's.
std::vector<std::string> own_executable_names() {
  const auto* executed = reinterpret_cast<const char*>(getauxval(AT_EXECFN));
  return {executed != nullptr ? executed : "", program_invocation_name};
}

const char* other_error_name(int error) { return strerrorname_np(error); }

}  // namespace system
}  // namespace clause::ports
