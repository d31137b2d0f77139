// vm/code/diversion.h: sends native code's calls of an export through the dispatcher, which can then tell them from
// local calls of the same function.
//
// Threads: any.
#pragma once

#include "vm/term/callable.h"

namespace clause {

// In effect for as long as it exists.
class Diversion {
public:
  explicit Diversion(Export& entry);
  Diversion(const Diversion&) = delete;
  Diversion& operator=(const Diversion&) = delete;
  ~Diversion();

private:
  Export& entry_;
};

}  // namespace clause
