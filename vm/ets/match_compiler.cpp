// vm/ets/match_compiler.cpp: checks a match specification and compiles it.
//
// Threads: any that may read the specification.
#include <algorithm>

#include "vm/data/lists.h"
#include "vm/data/maps.h"
#include "vm/ets/key_order.h"
#include "vm/ets/match_spec.h"
#include "vm/memory/long_walk.h"

namespace clause::ets {
namespace {

constexpr size_t kWordsPerStep = 8;  // of what is compiled from one part of a term
// A list with no variable, which may be long, becomes one test. Looking for such lists everywhere would be quadratic.
constexpr uint32_t kMostSearchesForConstants = 8;

using Test = HeadTest::Type;
using Code = Operation::Type;

// Zero unless the function is a comparison by order.
uint32_t outcomes_of(Term name) {
  if (name.same_word("<"_atom)) return kLess;
  if (name.same_word("=<"_atom)) return kLess | kEqual;
  if (name.same_word(">"_atom)) return kGreater;
  return name.same_word(">="_atom) ? kGreater | kEqual : 0;
}

class Compiler {
public:
  Compiler(MatchSpec& spec, ActionFinder find_action) : spec_(spec), find_action_(find_action) {}

  void add_clause(Term source) {
    if (!source.is_tuple_of(3)) return refuse("A clause is not a tuple of head, guards and body.");
    const Tuple parts(source);
    MatchClause clause{.head = parts[0], .guards = parts[1], .body = parts[2]};
    if (!list_length(clause.guards)) return refuse("A clause's guards are not a list.");
    if (!list_length(clause.body) || (clause.body.is_nil() && find_action_ == nullptr))
      return refuse("A clause's body is not a list of one expression or more.");

    in_body_ = false;
    add_head(clause.head);
    clause.tests_end = spec_.tests.size();
    for (const Term guard : ListElements(clause.guards)) {
      add_expression(guard, false);
      spec_.operations.emplace(Code::require);
    }
    clause.guards_end = spec_.operations.size();
    in_body_ = true;
    if (clause.body.is_nil()) add_expression(Term::boolean(true), true);
    for (const Term expression : ListElements(clause.body)) {
      // Only actions have effects, so without them all but the last expression need only be valid.
      if (find_action_ == nullptr) spec_.operations.pop(spec_.operations.size() - clause.guards_end);
      add_expression(expression, true);
    }
    clause.body_end = spec_.operations.size();
    spec_.clauses.emplace(clause.head, clause.guards, clause.body, clause.tests_end, clause.guards_end,
                          clause.body_end);
  }

private:
  struct Variable {
    uint32_t number;
    uint32_t place;
    bool operator<(const Variable& other) const { return number < other.number; }
  };

  struct Subpattern {
    Term pattern;
    size_t parent;
    size_t offset;
  };

  // What is left to do for an expression, in place of recursion.
  struct Task {
    enum class Type : uint8_t { expand, expand_kept, emit, place_label };
    Type type;
    Operation operation;
  };

  void refuse(std::string reason) {
    if (spec_.error.empty()) spec_.error = std::move(reason);
  }

  const Variable* find_variable(uint32_t number) const {
    const Variable* found = std::lower_bound(variables_.begin(), variables_.end(), Variable{number});
    return found != variables_.end() && found->number == number ? found : nullptr;
  }

  void add_head(Term head) {
    variables_.pop(variables_.size());
    next_register_ = 1;  // register 0 is the parent of the whole object
    subpatterns_.push({head, 0, 0});
    for (LongWalk walk({&head, 1}, LongWalk::Purpose::copy); !subpatterns_.empty(); walk.count(kWordsPerStep)) {
      // A field at a time, as it was stored: a wider load would have to wait for those stores.
      const Subpattern& next = subpatterns_.pop(1).front();
      add_subpattern({next.pattern, next.parent, next.offset});
    }
    spec_.registers = std::max(spec_.registers, next_register_);
  }

  [[gnu::always_inline]] uint32_t add_test(Test type, const Subpattern& at, uint32_t target,
                                           Term operand = Term::nil()) {
    spec_.tests.emplace(type, static_cast<uint32_t>(at.parent), static_cast<uint32_t>(at.offset), target, operand);
    return target;
  }

  [[gnu::always_inline]] void add_subpattern(const Subpattern& at) {
    const Term pattern = at.pattern;
    if (next_register_ < kMostSearchesForConstants && pattern.is_cons() && is_fully_bound(pattern)) {
      add_test(Test::constant, at, 0, pattern);
    } else if (pattern.is_tuple()) {
      const Tuple tuple(pattern);
      const uint32_t parent = add_test(Test::tuple, at, next_register_++, pattern.words()[0]);
      for (uint32_t offset = tuple.arity(); offset > 0; --offset) {
        const Subpattern element{tuple[offset - 1], parent, offset};
        element.pattern.is_immediate() ? add_leaf(element) : subpatterns_.push(element);
      }
    } else if (pattern.is_cons()) {
      const uint32_t parent = add_test(Test::cons, at, next_register_++);
      subpatterns_.push({pattern.tail(), parent, 1});
      subpatterns_.push({pattern.head(), parent, 0});
    } else if (pattern.is_map()) {
      add_test(Test::map, at, 0);
      for (const auto [key, value] : Map(pattern)) {
        if (key.same_word("_"_atom) || variable_number(key)) refuse("A map in a head has a variable for a key.");
        subpatterns_.push({value, add_test(Test::map_value, at, next_register_, key), 0});
        next_register_ += 2;  // the second holds the value
      }
    } else {
      add_leaf(at);
    }
  }

  [[gnu::always_inline]] void add_leaf(const Subpattern& at) {
    if (at.pattern.same_word("_"_atom)) return;
    if (const auto number = variable_number(at.pattern)) return add_variable(at, *number);
    add_test(Test::constant, at, 0, at.pattern);
  }

  void add_variable(const Subpattern& at, uint32_t number) {
    if (number == kVariableLimit) refuse("A variable's number is too great.");
    if (const Variable* known = find_variable(number)) {
      add_test(Test::repeat, at, known->place);
    } else {
      const Variable variable{number, add_test(Test::bind, at, next_register_++)};
      variables_.push(variable);
      const std::span<Variable> all = variables_.items();
      std::rotate(std::upper_bound(all.begin(), all.end() - 1, variable), all.end() - 1, all.end());
    }
  }

  void add_expression(Term expression, bool kept) {
    is_first_task_ = true;
    then_expand(expression, kept);
    for (LongWalk walk({&expression, 1}, LongWalk::Purpose::copy); !tasks_.empty(); walk.count(kWordsPerStep)) {
      const Task task = tasks_.pop();
      if (task.type == Task::Type::emit) {
        spec_.operations.push(task.operation);
      } else if (task.type == Task::Type::place_label) {
        spec_.labels.items()[task.operation.number] = spec_.operations.size();
      } else {
        // An expansion lists its tasks in the order in which they are to be done.
        const size_t earlier = tasks_.size();
        is_first_task_ = true;
        expand(task.operation.operand, task.type == Task::Type::expand_kept);
        std::ranges::reverse(tasks_.items().subspan(earlier));
      }
    }
  }

  void then_expand(Term expression, bool kept) {
    // A leaf that comes before any other task can be done at once.
    if (is_first_task_ && expression.is_immediate()) return expand_leaf(expression, kept);
    is_first_task_ = false;
    tasks_.push({kept ? Task::Type::expand_kept : Task::Type::expand, {.operand = expression}});
  }
  void then_emit(Code type, size_t number = 0, Term operand = Term::nil(), BuiltinFunction function = nullptr) {
    if (is_first_task_) return spec_.operations.emplace(type, static_cast<uint32_t>(number), operand, function);
    tasks_.push({Task::Type::emit, {type, static_cast<uint32_t>(number), operand, function}});
  }
  void then_push(Code type, size_t number, Term operand, bool kept) {
    then_emit(type, number, operand);
    if (kept) then_emit(Code::keep);
  }
  void then_push_constant(Term value, bool kept) { then_push(Code::constant, 0, value, kept && !value.is_immediate()); }

  void expand(Term expression, bool kept) {
    if (expression.is_tuple()) {
      expand_tuple(Tuple(expression), kept);
    } else if (expression.is_cons()) {
      size_t count = 1;
      for (; expression.is_cons(); expression = expression.tail(), ++count) then_expand(expression.head(), kept);
      then_expand(expression, kept);
      then_emit(Code::list, count);
    } else if (expression.is_map()) {
      for (const auto [key, value] : Map(expression)) {
        then_expand(key, kept);
        then_expand(value, kept);
      }
      then_emit(Code::map, 2 * map_size(expression));
    } else {
      expand_leaf(expression, kept);
    }
  }

  void expand_leaf(Term expression, bool kept) {
    if (expression.same_word("$_"_atom)) {
      then_emit(kept ? Code::keep_object : Code::object);
    } else if (expression.same_word("$$"_atom)) {
      for (const Variable& variable : variables_) then_push(Code::variable, variable.place, Term::nil(), kept);
      then_push_constant(Term::nil(), kept);
      then_emit(Code::list, variables_.size() + 1);
    } else if (const auto number = variable_number(expression)) {
      const Variable* variable = find_variable(*number);
      if (!variable) return refuse("Variable " + std::string(atom_text(expression)) + " is unbound.");
      then_push(Code::variable, variable->place, Term::nil(), kept);
    } else {
      then_push_constant(expression, kept);
    }
  }

  void expand_tuple(Tuple tuple, bool kept) {
    if (tuple.arity() == 1 && tuple[0].is_tuple()) {
      for (const Term element : Tuple(tuple[0]).elements()) then_expand(element, kept);
      then_emit(Code::tuple, Tuple(tuple[0]).arity());
    } else if (tuple.arity() == 0 || !tuple[0].is_atom()) {
      refuse("A tuple is neither a call, {const, Term} nor {{Element, ...}}.");
    } else if (tuple.arity() == 2 && tuple[0].same_word("const"_atom)) {
      then_push_constant(tuple[1], kept);
    } else {
      expand_call(tuple[0], tuple.elements().subspan(1));
      if (kept) then_emit(Code::keep);
    }
  }

  void expand_call(Term name, std::span<const Term> arguments) {
    const bool is_or_else = name.same_word("orelse"_atom);
    if (!arguments.empty() && (is_or_else || name.same_word("andalso"_atom))) {
      const auto label = static_cast<uint32_t>(spec_.labels.size());
      spec_.labels.push(0);
      for (const Term& argument : arguments) {
        then_expand(argument, false);
        if (&argument != &arguments.back()) then_emit(Code::leave_if, label, Term::boolean(is_or_else));
      }
      is_first_task_ = false;
      tasks_.push({Task::Type::place_label, {.number = label}});
      return;
    }
    // `and` and `or` take any number of arguments, which are folded in from the operation's identity.
    const bool is_and = name.same_word("and"_atom);
    const bool folds = !arguments.empty() && (is_and || name.same_word("or"_atom));
    BuiltinFunction function = find_match_function(name, folds ? 2 : arguments.size());
    if (!function && find_action_ != nullptr) function = find_action_(name, arguments, in_body_);
    if (!function) {
      return refuse("There is no function " + std::string(atom_text(name)) + "/" + std::to_string(arguments.size()) +
                    ".");
    }
    if (folds) then_push_constant(Term::boolean(is_and), false);
    for (const Term argument : arguments) {
      then_expand(argument, false);
      if (folds) then_emit(Code::call, 2, name, function);
    }
    if (const uint32_t outcomes = outcomes_of(name); outcomes != 0) return then_emit(Code::compare, outcomes);
    if (!folds) then_emit(Code::call, arguments.size(), name, function);
  }

  MatchSpec& spec_;
  const ActionFinder find_action_;
  bool in_body_ = false;
  bool is_first_task_ = false;     // the expansion at hand has listed none yet
  WorkStack<Variable> variables_;  // of the current clause, by number
  uint32_t next_register_ = 1;
  WorkStack<Subpattern> subpatterns_;
  WorkStack<Task> tasks_;
};

}  // namespace

MatchSpec::MatchSpec(Term source, ActionFinder find_action) {
  if (!list_length(source)) {
    error = "The match specification is not a list.";
    return;
  }
  Compiler compiler(*this, find_action);
  for (const Term clause : ListElements(source)) compiler.add_clause(clause);
}

Term refusal_of_test(Heap& heap, const MatchSpec& spec) {
  if (spec.error.empty() && !spec.clauses.empty()) return Term::none();
  const std::string text = spec.error.empty() ? "The match specification has no clause." : spec.error;
  return heap.tuple("error"_atom, heap.list(heap.tuple("error"_atom, string_from_utf8(heap, text))));
}

}  // namespace clause::ets
