// tests/leaks/check_at_exit.cpp: has LeakSanitizer check a program as it ends, also by _exit(), and shows it the VM's
// own mappings. A build with AddressSanitizer links it into every program, with --wrap=_exit.
//
// Threads: the one that ends the program.
#include <sys/mman.h>
#include <unistd.h>

#include <cstdint>
#include <cstdlib>
#include <fstream>
#include <sstream>
#include <string>
#include <vector>

namespace clause {

void add_roots(uintptr_t start, size_t bytes) asm("__lsan_register_root_region");
void report_leaks() asm("__lsan_do_leak_check");
[[noreturn]] void real_exit(int status) asm("__real__exit");
[[noreturn]] void wrapped_exit(int status) asm("__wrap__exit");

namespace {

// Below this lie the sanitizer's own tables, and the blocks that it is to judge.
constexpr uintptr_t kLowestMapping = uintptr_t{0x7000} << 32;

const pid_t first_process = getpid();

// The VM reserves gigabytes that it never touches, which would take long to read.
void add_resident_pages(uintptr_t start, uintptr_t end) {
  const auto page = static_cast<size_t>(getpagesize());
  std::vector<unsigned char> is_resident((end - start) / page + 1);
  if (mincore(reinterpret_cast<void*>(start), end - start, is_resident.data()) != 0) return;
  size_t first = 0;
  for (size_t index = 0; index < is_resident.size(); ++index) {
    if ((is_resident[index] & 1) != 0) continue;
    if (index > first) add_roots(start + first * page, (index - first) * page);
    first = index + 1;
  }
}

void check_for_leaks() {
  if (getpid() != first_process) return;
  std::ifstream maps("/proc/self/maps");
  if (!maps) return;  // LeakSanitizer itself could not work
  for (std::string line; std::getline(maps, line);) {
    uintptr_t start = 0;
    uintptr_t end = 0;
    char dash = 0;
    std::string rights;
    std::istringstream(line) >> std::hex >> start >> dash >> end >> rights;
    if (start >= kLowestMapping && rights.starts_with("rw")) add_resident_pages(start, end);
  }
  report_leaks();
}

// This runs before the sanitizer's own check, which then does nothing.
[[maybe_unused]] const int exit_handler = std::atexit(check_for_leaks);

}  // namespace

void wrapped_exit(int status) {
  check_for_leaks();
  real_exit(status);
}

}  // namespace clause
