// vm/lifetime/program_files.cpp: when each file is copied, if no writer can be held back.
//
// Threads: see the header.
#include "vm/lifetime/program_files.h"

#include <cstdio>
#include <utility>
#include <vector>

#include "ports/mapped_file.h"
#include "ports/mapping_guard.h"
#include "vm/lifetime/lifetime.h"

namespace clause {
namespace {

using std::chrono::milliseconds;

std::vector<ports::GuardedMapping> unguarded;

void end_after_loss(const std::string& path) {
  std::fprintf(stderr, "clause-vm: %s: the file was overwritten while the program ran from it\n", path.c_str());
  halt_in_a_hurry(1);
}

void guard(const std::string& path, const ports::MappedFile& file, milliseconds copy_delay) {
  if (file.is_mapped()) unguarded.push_back({path, file.status(), file.bytes(), copy_delay, end_after_loss});
}

}  // namespace

// The delay is about what the copy takes, so a short run pays for no more of it than for itself.
void guard_program_file(const std::string& path, const ports::MappedFile& file) {
  constexpr size_t kBytesPerMillisecond = size_t{1} << 20;
  guard(path, file, milliseconds(file.bytes().size() / kBytesPerMillisecond));
}

// Every script maps the library, which is seldom overwritten, so only those that run for long copy it.
void guard_library_file(const std::string& path, const ports::MappedFile& file) {
  guard(path, file, std::chrono::seconds(2));
}

void start_guarding_files() {
  for (ports::GuardedMapping& mapping : std::exchange(unguarded, {})) ports::guard_mapping(std::move(mapping));
}

}  // namespace clause
