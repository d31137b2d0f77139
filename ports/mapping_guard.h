// ports/mapping_guard.h: keeps the bytes of a mapped file as they are when somebody overwrites the file, as cp does.
//
// Threads: guards are set up by the main thread, before any process runs. Copies are made by the signal thread or a
// thread of their own, while other threads go on reading.
//
// The mapping is replaced, at its address, by a private copy. Where the system can hold a writer back (it grants that
// to the file's owner), the copy is made only when one comes. Otherwise it is made in the background, a little later.
// Windows needs none of this, since it lets nobody overwrite a mapped file.
#pragma once

#include <chrono>
#include <cstdint>
#include <span>
#include <string>

#include "ports/file_system.h"

namespace clause::ports {

struct GuardedMapping {
  std::string path;
  FileInfo status;  // when it was mapped
  std::span<const uint8_t> bytes;
  std::chrono::milliseconds copy_delay;
  // Called on any thread if the file has been overwritten before a copy could be made.
  void (*lost)(const std::string& path);
};

// The signal thread must have started.
void guard_mapping(GuardedMapping mapping);

// What the signal thread must do for SIGIO, which announces a writer.
void copy_mappings_for_writers();

}  // namespace clause::ports
