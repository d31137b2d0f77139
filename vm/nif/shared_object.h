// vm/nif/shared_object.h: opens a shared library, from a disk or from the program's packed files.
//
// Threads: one at a time.
#pragma once

#include <memory>
#include <string>

namespace clause::nif {

struct SharedObjectCloser {
  void operator()(void* handle) const;
};
using SharedObject = std::unique_ptr<void, SharedObjectCloser>;

// On failure, gives null and says why in `problem`.
SharedObject open_shared_object(const std::string& path, std::string& problem);

void* find_symbol(const SharedObject& object, const char* name);  // or null

}  // namespace clause::nif
