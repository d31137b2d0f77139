// vm/jit/translate/select.cpp: choosing among many labels. The likeliest arms are tested in turn; a Switch has the
// rest.
#include "vm/data/compare.h"
#include "vm/jit/translate/translations.h"

namespace clause::jit {
namespace {

constexpr size_t kMostTestedInTurn = 3;

struct Arm {
  Term key;  // the term, or a tuple's header
  Position label;
  uint32_t visits;  // read once, since other threads go on counting during the sort
};

Predicate matches(Builder& builder, const Value& value, Term key) {
  if (key.is_header()) return has_shape(value, Type::shaped(kTuple, key.header_size()));
  return related(Relation::same, value, builder.constant(key));
}

class Selection {
public:
  Selection(Builder& builder, const Value& value, Position otherwise)
      : builder_(builder),
        outline_(builder.scope().outline),
        value_(builder.term(value), value.type),
        otherwise_(otherwise),
        arms_(&builder.graph.arena) {}

  // An arm that has never been taken needs no test if the default has not been either.
  void add(Term key, Position label) {
    if (!outline_.is_compiled(label.step) && !outline_.is_compiled(otherwise_.step)) {
      has_left_arms_out_ = true;
    } else if (decide(matches(builder_, value_, key)) != false) {
      arms_.push_back({key, label, visits_of(builder_.scope().routine.steps[label.step])});
    }
  }

  void translate() {
    std::ranges::sort(arms_, [](const Arm& left, const Arm& right) {
      return std::tuple(right.visits, left.label.step) < std::tuple(left.visits, right.label.step);
    });
    test_in_turn();
    if (!builder_.is_alive()) return;
    if (!arms_.empty()) return switch_on_the_rest();
    if (has_left_arms_out_) return builder_.go_to(default_exit());
    builder_.continue_at(otherwise_);
  }

private:
  Exit default_exit() const { return has_left_arms_out_ ? Exit(Exit::Kind::unseen_case) : Exit(otherwise_); }

  // Arms with one label are neighbours.
  bool shares_label(size_t index) const {
    return (index > 0 && arms_[index - 1].label == arms_[index].label) ||
           (index + 1 < arms_.size() && arms_[index + 1].label == arms_[index].label);
  }

  // Tests the arms that are few or frequent, or whose key is not one word. Leaves the others in the list.
  void test_in_turn() {
    Vector<Arm> untested(arms_.get_allocator());
    uint32_t visits_left = visits_of(builder_.step());
    for (size_t index = 0; index < arms_.size(); ++index) {
      const Arm& arm = arms_[index];
      const uint32_t visits = std::min(arm.visits, visits_left);
      // Visits are counted at the label, so they say nothing about an arm that shares its own.
      const bool is_frequent = index < kMostTestedInTurn && !shares_label(index) && 3 * visits > visits_left;
      if (arms_.size() > kMostTestedInTurn && !is_frequent && arm.key.is_immediate()) {
        untested.push_back(arm);
        continue;
      }
      const Predicate predicate = matches(builder_, builder_.current(value_), arm.key);
      if (has_left_arms_out_ && untested.empty() && index + 1 == arms_.size()) {
        builder_.require(predicate, default_exit());
        has_left_arms_out_ = false;
        otherwise_ = arm.label;
      } else {
        builder_.require(!predicate, arm.label);
      }
      visits_left -= visits;
    }
    arms_ = std::move(untested);
  }

  // Arms with one label share an edge, and so do all that have never been taken.
  void switch_on_the_rest() {
    const bool reads_header = arms_[0].key.is_header();
    if (reads_header) builder_.require(is(builder_.current(value_), kTuple), default_exit());
    if (!builder_.is_alive()) return;
    const std::span<Case> cases = builder_.graph.make_array<Case>(arms_.size());
    Edge* unseen = nullptr;
    for (size_t index = 0; index < arms_.size(); ++index) {
      const Arm& arm = arms_[index];
      Edge* edge = nullptr;
      if (!outline_.is_compiled(arm.label.step)) {
        edge = unseen = unseen != nullptr ? unseen : builder_.leave(Exit(Exit::Kind::unseen_case));
      } else if (index > 0 && arms_[index - 1].label == arm.label) {
        edge = cases[index - 1].edge;
      } else {
        const Predicate predicate = matches(builder_, builder_.current(value_), arm.key);
        edge = builder_.leave(arm.label, shares_label(index) ? nullptr : &predicate);
      }
      cases[index] = {arm.key.bits(), edge};
    }
    Edge* otherwise = builder_.leave(default_exit());
    builder_.end_with(op::Switch{value_.node, cases, reads_header})->edge = otherwise;
  }

  Builder& builder_;
  const Outline& outline_;
  const Value value_;
  Position otherwise_;
  Vector<Arm> arms_;
  bool has_left_arms_out_ = false;
};

// The arms of a select: a key, which is a constant or an arity, and a label.
template <class Key>
using Arms = Repeated<Key, Position>;

template <Opcode Code, auto Settle, bool (*IsKnown)(const Value&)>
MaybePosition settle_if_known(Builder& builder) {
  constexpr size_t kSelected = 1;  // read first, since there may be thousands of arms
  return IsKnown(builder.read(builder.step().operands[kSelected])) ? operands::call<Code, Settle>(builder)
                                                                   : std::nullopt;
}

bool is_constant(const Value& value) { return value.is_constant_term(); }
bool has_known_arity(const Value& value) { return value.type.kinds == kTuple && value.type.arity >= 0; }

MaybePosition settle_value(Builder& /*builder*/, Position otherwise, const Value& value, const Arms<Term>& arms) {
  for (const auto& [key, label] : arms) {
    if (same(key, value.node->constant())) return label;
  }
  return otherwise;
}

MaybePosition settle_arity(Builder& /*builder*/, Position otherwise, const Value& value, const Arms<uint64_t>& arms) {
  for (const auto& [arity, label] : arms) {
    if (arity == static_cast<uint64_t>(value.type.arity)) return label;
  }
  return otherwise;
}

void select_value(Builder& builder, Position otherwise, const Value& value, const Arms<Term>& arms) {
  Selection selection(builder, value, otherwise);
  for (const auto& [key, label] : arms) selection.add(key, label);
  selection.translate();
}

void select_arity(Builder& builder, Position otherwise, const Value& value, const Arms<uint64_t>& arms) {
  Selection selection(builder, value, otherwise);
  for (const auto& [arity, label] : arms) selection.add(Term::header(Kind::tuple, arity), label);
  selection.translate();
}

constexpr Translation kRows[] = {
    {Opcode::SelectValue, operands::call<Opcode::SelectValue, select_value>,
     settle_if_known<Opcode::SelectValue, settle_value, is_constant>},
    {Opcode::SelectArity, operands::call<Opcode::SelectArity, select_arity>,
     settle_if_known<Opcode::SelectArity, settle_arity, has_known_arity>},
};

}  // namespace

std::span<const Translation> select_translations() { return kRows; }

}  // namespace clause::jit
