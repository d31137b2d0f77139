// vm/data/external_identities.cpp: pids, ports and references, to and from the fields of the external format.
#include "vm/data/external_identities.h"

#include <map>
#include <mutex>

#include "vm/memory/references.h"
#include "vm/term/atoms.h"

namespace clause {
namespace {

std::mutex nodes_mutex;
std::map<uint32_t, uint32_t> nodes_met;  // the latest creation, by the index of the name

// The creation above the index of the name, so that the two change together; zero for nonode@nohost.
constinit std::atomic<uint64_t> incarnation{0};

Identity identity_of_this_node(Identity::Type type) {
  const uint64_t both = incarnation.load(std::memory_order_acquire);
  const Term name = both == 0 ? "nonode@nohost"_atom : Term::atom(static_cast<uint32_t>(both));
  return {type, name, static_cast<uint32_t>(both >> 32)};
}

void note_node(Term node, uint32_t creation) {
  static constinit thread_local std::array<uint64_t, 16> noted{};  // saves the lock for the nodes met lately
  const uint64_t both = uint64_t{creation} << 32 | node.atom_index();
  if (std::exchange(noted[node.atom_index() % noted.size()], both) == both || node.same_word(local_node())) return;
  const std::lock_guard lock(nodes_mutex);
  nodes_met[node.atom_index()] = creation;
}

// The format gives a reference's first word only 18 bits. Three words hold the number, and an alias has two more, for
// its owner.
constexpr unsigned kFirstWordBits = 18;
constexpr uint32_t kReferenceWords = 3, kAliasWords = 5;
constexpr unsigned kReferenceNumberBits = 60, kIdentityNumberBits = 56;

void split(uint64_t number, uint32_t* words) {
  words[0] = static_cast<uint32_t>(number);
  words[1] = static_cast<uint32_t>(number >> 32);
}

uint64_t join(const uint32_t* words) { return uint64_t{words[1]} << 32 | words[0]; }

Term local_reference(Heap& heap, const Identity& identity) {
  const uint64_t high = join(&identity.words[1]);
  const uint64_t owner = join(&identity.words[kReferenceWords]);
  if (identity.words[0] >> kFirstWordBits != 0 || high >> (kReferenceNumberBits - kFirstWordBits) != 0 ||
      owner >> kIdentityNumberBits != 0) {
    return Term::none();
  }
  const Term number = Term::small(static_cast<int64_t>(high << kFirstWordBits | identity.words[0]));
  return find_reference(heap, number, identity.size == kAliasWords || owner != 0 ? Term::pid(owner) : Term::nil());
}

Term local_identity(Heap& heap, const Identity& identity) {
  if (identity.type == Identity::Type::reference) return local_reference(heap, identity);
  const uint64_t number = join(identity.words.data());
  if (number >> kIdentityNumberBits != 0) return Term::none();
  return identity.type == Identity::Type::pid ? Term::pid(number) : Term::port(number);
}

}  // namespace

Term local_node() { return identity_of_this_node(Identity::Type::pid).node; }

uint32_t local_creation() { return identity_of_this_node(Identity::Type::pid).creation; }

void set_local_node(Term name, uint32_t creation) {
  incarnation.store(uint64_t{creation} << 32 | name.atom_index(), std::memory_order_release);
}

Identity identity_of(Term term) {
  Identity identity = identity_of_this_node(Identity::Type::reference);
  if (term.is_pid()) identity.type = Identity::Type::pid;
  if (term.is_port()) identity.type = Identity::Type::port;

  if (term.is_immediate()) {
    identity.size = 2;
    split(term.identity_number(), identity.words.data());
  } else if (term.is_local_reference()) {
    const auto number = static_cast<uint64_t>(reference_number(term).as_small());
    identity.size = kReferenceWords;
    identity.words[0] = number & ((1U << kFirstWordBits) - 1);
    split(number >> kFirstWordBits, &identity.words[1]);
    if (term.kind() == Kind::reference && term.as<Reference>().owner.is_local_pid()) {
      identity.size = kAliasWords;
      split(term.as<Reference>().owner.identity_number(), &identity.words[kReferenceWords]);
    }
  } else {
    auto& external = term.as<ExternalIdentity>();
    identity.node = external.node;
    identity.creation = static_cast<uint32_t>(external.creation.as_small());
    for (const Term word : external.words()) identity.words[identity.size++] = static_cast<uint32_t>(word.as_small());
  }
  return identity;
}

Term node_of(Term term) {
  return term.is_between(Kind::external_pid, Kind::external_reference) ? term.as<ExternalIdentity>().node
                                                                       : local_node();
}

bool is_of_earlier_run(Term term) {
  return term.is_between(Kind::external_pid, Kind::external_reference) && node_of(term).same_word(local_node());
}

PidOfThisNode::PidOfThisNode(Term term)
    : Term(term.is_local_pid() ? term : Term::pid((uint64_t{1} << kIdentityNumberBits) - 1)) {}

Term make_identity(Heap& heap, const Identity& identity) {
  const Identity here = identity_of_this_node(identity.type);
  // A creation of zero stands for any.
  if (identity.node.same_word(here.node) && (identity.creation == here.creation || identity.creation == 0)) {
    const Term local = local_identity(heap, identity);
    if (!local.is_none()) return local;
  }
  note_node(identity.node, identity.creation);
  Kind kind = Kind::external_reference;
  if (identity.type == Identity::Type::pid) kind = Kind::external_pid;
  if (identity.type == Identity::Type::port) kind = Kind::external_port;
  const Term term = Term::object(heap.object(kind, 2 + identity.size));
  auto& external = term.as<ExternalIdentity>();
  external.node = identity.node;
  external.creation = Term::small(identity.creation);
  for (size_t index = 0; index < identity.size; ++index) external.words()[index] = Term::small(identity.words[index]);
  return term;
}

uint32_t unused_creation(Term name, uint32_t offered) {
  constexpr uint32_t kLeastCreation = 4;  // lower ones belong to the oldest form of the protocol
  const std::lock_guard lock(nodes_mutex);
  const auto found = nodes_met.find(name.atom_index());
  return found != nodes_met.end() && found->second == offered ? std::max(offered + 1, kLeastCreation) : offered;
}

std::vector<Term> other_nodes_met() {
  const std::lock_guard lock(nodes_mutex);
  std::vector<Term> nodes;
  nodes.reserve(nodes_met.size());
  for (const auto& [index, creation] : nodes_met) nodes.push_back(Term::atom(index));
  return nodes;
}

std::optional<Identity> identity_on_node(Identity::Type type, uint32_t node_number) {
  if (node_number == 0) return identity_of_this_node(type);
  const std::lock_guard lock(nodes_mutex);
  const auto found = nodes_met.find(node_number);
  if (found == nodes_met.end()) return std::nullopt;
  return Identity{type, Term::atom(node_number), found->second};
}

}  // namespace clause
