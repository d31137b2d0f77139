// ports/shortcuts.h: calls that spare a hand-over to the blocking pool. Only Linux has them; elsewhere each declines.
//
// Threads: any. None of them waits for a disk, a network or another program.
#pragma once

#include "ports/descriptors.h"
#include "ports/file_system.h"

namespace clause::ports::system {

// Whatever the descriptor's blocking mode. They fail with EAGAIN, or with EOPNOTSUPP if they cannot tell.
int64_t read_without_waiting(int descriptor, std::span<char> buffer, int64_t offset = kAtPosition);
int64_t write_without_waiting(int descriptor, std::string_view bytes);

// A descriptor that is readable whenever the given one is, and can be made non-blocking without affecting it.
// Fails with EPERM if the given one cannot be waited for, as a regular file cannot.
UniqueDescriptor open_readiness_proxy(int descriptor);

bool is_on_local_disk(int descriptor);

// These need only what the kernel has cached of a local disk, and return 0, an errno or kWouldBlock.
int read_cached_status(const std::string& path, Links links, FileInfo& info);
int open_cached(const std::string& path, UniqueDescriptor& descriptor);  // a regular file, for reading

}  // namespace clause::ports::system
