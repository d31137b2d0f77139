// vm/data/external_identities.h: pids, ports and references of other nodes, and the numbers by which this node's own
// are known outside it. This node's own carry no name, so they follow it when it gains or loses one.
//
// Threads: the one that owns the heap. A mutex guards the names of the nodes met.
#pragma once

#include <array>
#include <optional>
#include <vector>

#include "vm/memory/heap.h"

namespace clause {

// A pid, port or reference, local or not, in the fields of the external format.
//   pid        words[0] is the number and words[1] the serial
//   port       words[0] is the low half of the number and words[1] the high half
//   reference  one to kMaxWords words, least significant first. Those that it lacks count as zeros
struct Identity {
  static constexpr size_t kMaxWords = 5;
  enum class Type : uint8_t { pid, port, reference };

  Type type;
  Term node;
  uint32_t creation = 0;
  uint32_t size = 0;
  std::array<uint32_t, kMaxWords> words{};
};

// The layout of Kind::external_pid, external_port and external_reference.
struct ExternalIdentity {
  Term header;
  Term node;
  Term creation;                                                                 // a small
  std::span<Term> words() { return {&creation + 1, header.header_size() - 2}; }  // smalls
};

// Until the node is given a name it is nonode@nohost, whose creation is zero. Any thread may read or change them.
Term local_node();
uint32_t local_creation();
void set_local_node(Term name, uint32_t creation);

// The term is a pid, a port or a reference.
Identity identity_of(Term term);
Term node_of(Term term);

// Whether the term is a pid, port or reference with this node's name that this VM did not make. What it names has
// ended.
bool is_of_earlier_run(Term term);

inline bool is_pid_of_other_node(Term term) { return term.is(Kind::external_pid) && !is_of_earlier_run(term); }

// As a builtin's parameter, this accepts a pid of an earlier run too, and then holds a local pid that no process has.
struct PidOfThisNode : Term {
  static bool accepts(Term term) { return term.is_local_pid() || (term.is_pid() && is_of_earlier_run(term)); }
  explicit PidOfThisNode(Term term);
};

// Gives a local term if the node and creation are ours, and the numbers are such as this VM makes.
Term make_identity(Heap& heap, const Identity& identity);

// The offered creation, or the next if terms with that name and creation have been made: they would pass for ours.
uint32_t unused_creation(Term name, uint32_t offered);

// The other nodes that any such term has ever named. Like all atoms, their names are kept for good.
std::vector<Term> other_nodes_met();
// An identity without words, on the node that this number stands for in a printed pid; nothing if there is none.
std::optional<Identity> identity_on_node(Identity::Type type, uint32_t node_number);

}  // namespace clause
