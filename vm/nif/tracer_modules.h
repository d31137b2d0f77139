// vm/nif/tracer_modules.h: lets tracing call the NIFs of a module that has the behaviour erl_tracer.
//
// Threads: any.
#pragma once

#include <deque>

#include "vm/code/module.h"
#include "vm/nif/calls.h"

namespace clause::nif {

// The module is a tracer, and its library stays loaded, for as long as the result exists. Null if it lacks the NIFs.
std::shared_ptr<void> offer_as_tracer(const Module& module, Library& library, const std::deque<Nif>& nifs);

}  // namespace clause::nif
