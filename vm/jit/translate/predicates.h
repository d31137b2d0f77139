// vm/jit/translate/predicates.h: tests that have no node yet, because types may settle them.
//
// Threads: the one that is compiling.
#pragma once

#include <variant>

#include "vm/jit/translate/path.h"

namespace clause::jit {

using Relation = op::Compare::Relation;

struct Predicate {
  struct OfKinds {
    Value value;
    Kinds kinds;
  };
  // As Type::shaped() makes it.
  struct OfShape {
    Value value;
    Type shape;
  };
  // Of two terms or, for `less`, of two unboxed floats.
  struct Related {
    Relation relation;
    Value left, right;
    bool are_floats = false;
  };

  std::variant<OfKinds, OfShape, Related> question;
  bool is_negated = false;
};

inline Predicate is(const Value& value, Kinds kinds) { return {Predicate::OfKinds{value, kinds}}; }
inline Predicate has_shape(const Value& value, const Type& shape) { return {Predicate::OfShape{value, shape}}; }
inline Predicate related(Relation relation, const Value& left, const Value& right) {
  return {Predicate::Related{relation, left, right}};
}

inline Predicate operator!(Predicate predicate) {
  predicate.is_negated = !predicate.is_negated;
  return predicate;
}

// Its truth, if the types settle that.
std::optional<bool> decide(const Predicate& predicate);

// Narrows the operands' types, for a path on which the predicate has this truth.
void assume(const Predicate& predicate, bool truth, State& state);

// Adds the test, without its edge, which is for when the predicate is false.
Node* add_test(Path& path, const Predicate& predicate);

}  // namespace clause::jit
