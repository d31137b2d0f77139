// ports/descriptors.h: reading and writing descriptors of files, and those that the program has inherited.
//
// Whatever is declared in the namespace `system` is defined in the systems' folders: see docs/systems.md.
// Threads: any. A read or write gives the number of bytes, or -1 with errno set.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "ports/unique_descriptor.h"

namespace clause::ports {

inline constexpr int kStandardInput = 0, kStandardOutput = 1, kStandardError = 2;
// As an offset, the descriptor's own position.
inline constexpr int64_t kAtPosition = -1;

namespace system {

// Called once, before any other thread exists. Raises the soft limit on descriptors, and fills any of 0, 1 and 2 that
// is closed with one that refuses its use, so that nothing opened later is mistaken for a standard stream.
void prepare_descriptors();
uint64_t descriptor_limit();

// The descriptor that the program's parent gave it under this number. If there is none, every use of the result fails.
int inherited_descriptor(int number);
bool is_open_for_reading(int descriptor);

// Another descriptor for the same thing, which is never a standard one. Sets errno if it fails.
UniqueDescriptor duplicate(int descriptor);
bool is_blocking(int descriptor);
void set_blocking(int descriptor, bool blocks);

// These wait, even if whoever shares the descriptor has made it non-blocking. On the pool they can be cancelled.
int64_t read_once(int descriptor, std::span<char> buffer, int64_t offset = kAtPosition);
int64_t write_once(int descriptor, std::string_view bytes, int64_t offset = kAtPosition);

// The most that a pipe keeps in one piece, whoever else writes to it.
extern const size_t kAtomicWriteBytes;

}  // namespace system

// Both return 0 or an errno. More than a gigabyte to read is EFBIG.
int write_fully(int descriptor, std::string_view bytes);
int read_to_end(int descriptor, std::vector<uint8_t>& bytes);

}  // namespace clause::ports
