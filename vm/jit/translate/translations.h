// vm/jit/translate/translations.h: how an instruction gets its translation. That is a typed function and one row in the
// same file:
//
//   void make_cons(Builder& builder, const Value& head, const Value& tail, Target list) { ... }
//   constexpr Translation kRows[] = {translation<Opcode::MakeCons, make_cons>()};
//
// After the builder come the operands, in the order of the instruction's row in bytecode/instruction_set.h. The build
// fails if their types do not suit its roles.
//
// Threads: the one that is compiling.
#pragma once

#include "vm/jit/translate/builder.h"

namespace clause::jit {

using bytecode::Opcode;

// Gives false if the routine is beyond the JIT's limits.
bool build_graph(Graph& graph);

// An X register, Y slot or float register to write.
class Target {
public:
  Target(Builder& builder, const StepOperand& operand) : builder_(&builder), operand_(&operand) {}
  void write(const Value& value) const { builder_->place_of(*operand_) = value; }
  Value& place() const { return builder_->place_of(*operand_); }

private:
  Builder* builder_;
  const StepOperand* operand_;
};

struct FloatRegister {
  size_t index;
};

using MaybePosition = std::optional<Position>;

// The operands after a Repeat, in groups.
template <class... Parts>
using Repeated = Vector<std::tuple<Parts...>>;

struct Translation {
  Opcode opcode;
  void (*translate)(Builder& builder) = nullptr;
  // Does the step if that takes no node, and gives the one after it.
  MaybePosition (*settle)(Builder& builder) = nullptr;
};

// Each file's rows.
std::span<const Translation> bit_building_translations();
std::span<const Translation> bit_matching_translations();
std::span<const Translation> call_translations();
std::span<const Translation> exception_translations();
std::span<const Translation> float_translations();
std::span<const Translation> map_translations();
std::span<const Translation> object_translations();
std::span<const Translation> receive_translations();
std::span<const Translation> record_translations();
std::span<const Translation> select_translations();
std::span<const Translation> test_translations();

// For the builder's current step.
void translate_step(Builder& builder);
MaybePosition settle_step(Builder& builder);

// What comes before the compiled function's first step.
void translate_entry(Builder& builder);

namespace operands {

using bytecode::Role;

template <Role... Roles>
struct RoleList {
  static constexpr Role kRoles[] = {Roles..., Role::Repeat};
};

namespace rows {
using enum bytecode::Role;
template <Opcode>
struct Of;
#define CLAUSE_ROLES(name, code, flow, ...) \
  template <>                               \
  struct Of<Opcode::name> : RoleList<__VA_ARGS__> {};
CLAUSE_INSTRUCTIONS(CLAUSE_ROLES)
#undef CLAUSE_ROLES
}  // namespace rows

// The roles that a type of parameter suits, and how it is read from the operand.
template <class T>
struct Reader;

#define CLAUSE_READER(Parameter, suited, expression)                                                            \
  template <>                                                                                                   \
  struct Reader<Parameter> {                                                                                    \
    static constexpr bool suits(Role role) { return suited; }                                                   \
    static Parameter read([[maybe_unused]] Builder& builder, const StepOperand* operand) { return expression; } \
  }

CLAUSE_READER(Value, role == Role::Source || role == Role::Constant || role == Role::Atom, builder.read(*operand));
CLAUSE_READER(Term, role == Role::Constant || role == Role::Atom,
              builder.scope().routine.constants[operand->place.index]);
CLAUSE_READER(Target, role == Role::Target || role == Role::Source, Target(builder, *operand));
CLAUSE_READER(FloatRegister, role == Role::Float, FloatRegister{operand->number});
CLAUSE_READER(Position, role == Role::Label, builder.position_of(operand->label));
CLAUSE_READER(MaybePosition, role == Role::Label || role == Role::MaybeLabel,
              operand->label == nullptr ? MaybePosition() : builder.position_of(operand->label));
CLAUSE_READER(uint64_t, role == Role::Count, operand->number);
CLAUSE_READER(const Function*, role == Role::Function, operand->function);
CLAUSE_READER(const Export*, role == Role::Import, operand->import);
CLAUSE_READER(const Lambda*, role == Role::Lambda, operand->lambda);
#undef CLAUSE_READER

template <class Item, size_t Operands, class Read>
Vector<Item> read_rest(Builder& builder, const StepOperand* first, Read read) {
  const Step& step = builder.step();
  const auto count = static_cast<size_t>(step.operands + step.operand_count - first) / Operands;
  Vector<Item> items(&builder.graph.arena);
  items.reserve(count);
  for (size_t index = 0; index < count; ++index) items.push_back(read(first + index * Operands));
  return items;
}

template <>
struct Reader<Vector<Value>> {
  static constexpr bool suits(Role role) { return role == Role::Repeat; }
  static Vector<Value> read(Builder& builder, const StepOperand* first) {
    return read_rest<Value, 1>(builder, first, [&](const StepOperand* operand) { return builder.read(*operand); });
  }
};

template <class... Parts>
struct Reader<Repeated<Parts...>> {
  static constexpr bool suits(Role role) { return role == Role::Repeat; }
  static Repeated<Parts...> read(Builder& builder, const StepOperand* first) {
    return read_rest<std::tuple<Parts...>, sizeof...(Parts)>(builder, first, [&](const StepOperand* operand) {
      return [&]<size_t... Index>(std::index_sequence<Index...>) {
        return std::tuple<Parts...>{Reader<Parts>::read(builder, operand + Index)...};
      }(std::index_sequence_for<Parts...>());
    });
  }
};

template <Opcode Code, class Result, class... Parameters>
Result spread(Builder& builder, Result (*function)(Builder&, Parameters...)) {
  return [&]<size_t... Index>(std::index_sequence<Index...>) {
    static_assert((Reader<std::remove_cvref_t<Parameters>>::suits(rows::Of<Code>::kRoles[Index]) && ...));
    [[maybe_unused]] const StepOperand* first = builder.step().operands;
    return function(builder, Reader<std::remove_cvref_t<Parameters>>::read(builder, first + Index)...);
  }(std::index_sequence_for<Parameters...>());
}

// Calls the function with the operands of the builder's current step.
template <Opcode Code, auto Function>
auto call(Builder& builder) {
  return spread<Code>(builder, Function);
}

}  // namespace operands

template <Opcode Code, auto Translate>
constexpr Translation translation() {
  return {Code, operands::call<Code, Translate>};
}

template <Opcode Code, auto Translate, auto Settle>
constexpr Translation translation() {
  return {Code, operands::call<Code, Translate>, operands::call<Code, Settle>};
}

// For an instruction that never takes a node.
template <Opcode Code, auto Settle>
constexpr Translation settled() {
  return {Code, nullptr, operands::call<Code, Settle>};
}

}  // namespace clause::jit
