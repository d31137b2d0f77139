// ports/posix/calls.h: what the files for POSIX systems share.
//
// Threads: any.
#pragma once

#include <sys/stat.h>
#include <sys/types.h>

#include <string>
#include <vector>

#include "ports/blocking_pool.h"
#include "ports/child.h"
#include "ports/file_system.h"

namespace clause::ports::posix {

// Makes a call that may block, and gives 0 or its errno.
template <class SystemCall>
int error_of(SystemCall call) {
  return blocking_call(call) == -1 ? errno : 0;
}

FileInfo file_info_from(const struct stat& status);

int number_of(OsSignal signal);

// For exec. The pointers are into the strings.
std::vector<char*> c_strings(const std::vector<std::string>& strings);

// Starts the file as Child::start() says. Returns -1 and sets errno if no process could be made.
pid_t launch(const Launch& launch);

// For a new process: gives it the limit that the VM was started with.
void restore_descriptor_limit();

}  // namespace clause::ports::posix
