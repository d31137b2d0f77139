// vm/jit/ir/analysis.h: the passes between building a graph and emitting it.
//
// Threads: the one that is compiling.
#pragma once

#include "vm/jit/ir/graph.h"

namespace clause::jit {

// Drops each IsFinite that a later one makes needless.
void merge_float_checks(Graph& graph);

// Drops what is not needed. What only side exits need is dropped too if they can make it themselves, and so a node
// that an exit names may not be `needed`.
void drop_unneeded(Graph& graph);

// Moves each kMovable node down to the first place that needs it.
void sink_movable_nodes(Graph& graph);

// Adds one Reserve for all the Builds up to the next node that allocates by itself.
void reserve_heap(Graph& graph);

// Works out where each value dies.
void find_liveness(Graph& graph);

// Fills in Graph::linear_calls.
void find_linear_recursion(Graph& graph);

inline void analyse(Graph& graph) {
  merge_float_checks(graph);
  drop_unneeded(graph);
  sink_movable_nodes(graph);
  reserve_heap(graph);
  find_liveness(graph);
  find_linear_recursion(graph);
}

}  // namespace clause::jit
