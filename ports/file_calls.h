// ports/file_calls.h: opening a file, and what is done to an open one besides reading and writing.
//
// Threads: any. Each returns 0 or an errno, and may block; on the pool it can be cancelled.
#pragma once

#include <chrono>
#include <cstdio>
#include <span>

#include "ports/file_system.h"
#include "ports/unique_descriptor.h"

namespace clause::ports {

struct OpenModes {
  bool read = false;
  bool write = false;
  bool append = false;
  bool exclusive = false;
  bool sync = false;
  bool directory = false;
  bool is_private = false;   // A new file is for its owner alone.
  bool never_waits = false;  // For the other end of a FIFO.
  bool read_whole = false;   // The file is read once, from its start, into one buffer.
  size_t read_ahead = 0;
  size_t delay_bytes = 0;  // Writes are held back until there are this many bytes, or for `delay`.
  std::chrono::milliseconds delay{0};
};

enum class Origin : uint8_t { start, current, end };
enum class Advice : uint8_t { normal, sequential, random, no_reuse, will_need, dont_need };

namespace system {

int open_file(const std::string& path, const OpenModes& modes, UniqueDescriptor& descriptor);
// An empty file for reading and writing, which is gone once it is closed.
int open_nameless_file(UniqueDescriptor& descriptor);
// As fopen() for writing bytes, but children do not inherit it.
std::FILE* create_stream(const std::string& path);

int read_status(int descriptor, FileInfo& info);
int seek_file(int descriptor, Origin origin, int64_t offset, int64_t& position);
int truncate_file(int descriptor, int64_t size);
int sync_file(int descriptor, bool data_only);
int advise_file(int descriptor, int64_t offset, int64_t length, Advice advice);
int allocate_file(int descriptor, int64_t offset, int64_t length);

// Maps the start of a file for reading. The mapping outlasts the descriptor.
int map_file(int descriptor, size_t size, std::span<const uint8_t>& mapping);
void unmap_file(std::span<const uint8_t> mapping);

}  // namespace system

// A name for a new file, which another program cannot guess.
std::string random_name();

// Writes a private file that did not exist. None is left after a failure.
int write_new_file(const std::string& path, std::string_view contents);

}  // namespace clause::ports
