// vm/memory/root_visitor.h: how the collector reaches the terms that a process holds outside its heap and stack.
//
// Threads: the one that is collecting.
#pragma once

#include <span>

#include "vm/term/term.h"

namespace clause {

class RootVisitor {
public:
  // Updates each term in place. Immediates, none() and aligned pointers are left alone.
  virtual void visit(std::span<Term> roots) = 0;

protected:
  ~RootVisitor() = default;
};

}  // namespace clause
