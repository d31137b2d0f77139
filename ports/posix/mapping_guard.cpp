// ports/posix/mapping_guard.cpp: guards mappings with read leases if there are any, and else by an early copy.
//
// Threads: see the header. A mutex guards the list of leases.
#include "ports/mapping_guard.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <list>
#include <mutex>
#include <thread>
#include <vector>

#include "ports/file_calls.h"
#include "ports/os_signals.h"
#include "ports/posix/extensions.h"
#include "ports/this_program.h"
#include "ports/threads.h"

namespace clause::ports {
namespace {

constexpr size_t kHeaderBytes = 1024;

struct Guard {
  GuardedMapping mapping;
  UniqueDescriptor file;
  std::vector<uint8_t> header;
};

std::mutex leases_mutex;

// Never destroyed: the signal thread outlives main().
std::list<Guard>& leases() {
  static auto& instance = *new std::list<Guard>;
  return instance;
}

// Reads the file rather than the mapping, which faults once the file has been cut.
bool read_whole(int file, std::span<uint8_t> copy) {
  for (size_t done = 0; done < copy.size();) {
    const ssize_t count = pread(file, copy.data() + done, copy.size() - done, static_cast<off_t>(done));
    if (count == 0 || (count < 0 && errno != EINTR)) return false;
    if (count > 0) done += static_cast<size_t>(count);
  }
  return true;
}

// The time would not tell a writer from touch(1), so the header is compared: it has the checksums of the rest.
bool is_unchanged(const Guard& guard) {
  FileInfo status;
  std::vector<uint8_t> header(guard.header.size());
  return system::read_status(guard.file.get(), status) == 0 && status.size == guard.mapping.status.size &&
         read_whole(guard.file.get(), header) && header == guard.header;
}

enum class Outcome : uint8_t { copied, no_memory, overwritten };

Outcome replace_by_copy(const Guard& guard) {
  const size_t size = guard.mapping.bytes.size();
  void* const place = const_cast<uint8_t*>(guard.mapping.bytes.data());
  void* const start = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (start == MAP_FAILED) return Outcome::no_memory;
  const std::span copy(static_cast<uint8_t*>(start), size);
  const bool is_sound = read_whole(guard.file.get(), copy) && is_unchanged(guard);
  if (is_sound && posix::replace_mapping(copy, place)) return Outcome::copied;
  munmap(start, size);
  return is_sound ? Outcome::no_memory : Outcome::overwritten;
}

// Linux lets nobody write to an executable that is running, and macOS ends the program.
bool is_own_executable(FileId file) {
  FileInfo executable;
  return read_status(system::own_executable_alias(), Links::follow, executable) == 0 && executable.id() == file;
}

// Without a thread the program runs all the same, unguarded.
void copy_in_background(Guard guard) {
  if (is_own_executable(guard.mapping.status.id())) return;
  start_background_thread([held = std::make_shared<Guard>(std::move(guard))] {
    name_this_thread("clause-copy");
    std::this_thread::sleep_for(held->mapping.copy_delay);
    if (replace_by_copy(*held) == Outcome::overwritten) held->mapping.lost(held->mapping.path);
  });
}

}  // namespace

void guard_mapping(GuardedMapping mapping) {
  // Out of the way of the low numbers, which programs name in {fd, In, Out}.
  constexpr int kLowestDescriptor = 10;
  UniqueDescriptor file(open(mapping.path.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC));
  FileInfo status;
  // A file that has lost its name cannot be overwritten by that name.
  if (!file || system::read_status(file.get(), status) != 0 || status.id() != mapping.status.id()) return;
  if (const int moved = fcntl(file.get(), F_DUPFD_CLOEXEC, kLowestDescriptor); moved >= 0) file.reset(moved);

  const auto header = mapping.bytes.first(std::min(mapping.bytes.size(), kHeaderBytes));
  Guard guard{std::move(mapping), std::move(file), {header.begin(), header.end()}};
  system::set_signal_action(OsSignal::sigio, SignalAction::report);
  const std::lock_guard lock(leases_mutex);
  if (has_signal_thread() && posix::take_lease(guard.file.get())) {
    leases().push_back(std::move(guard));
  } else {
    copy_in_background(std::move(guard));
  }
}

void copy_mappings_for_writers() {
  const std::lock_guard lock(leases_mutex);
  leases().remove_if([](const Guard& guard) {
    if (!posix::has_waiting_writer(guard.file.get())) return false;
    if (replace_by_copy(guard) != Outcome::copied) guard.mapping.lost(guard.mapping.path);
    posix::give_up_lease(guard.file.get());
    return true;
  });
}

}  // namespace clause::ports
