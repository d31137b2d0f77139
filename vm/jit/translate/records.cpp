// vm/jit/translate/records.cpp: native records, all of whose instructions are calls of helpers.
#include "vm/code/records.h"

#include "vm/jit/helpers.h"
#include "vm/jit/translate/translations.h"

namespace clause::jit {
namespace {

const Module& module_of(const Builder& builder) { return builder.scope().routine.function->module; }

void is_named(Builder& builder, Position failure, const Value& record, const Value& module, const Value& name) {
  const auto arguments = builder.nodes({builder.term(record), module.node, name.node});
  builder.may_fail(builder.helper(helpers::is_record, "is_record", arguments), failure);
}

void is_accessible(Builder& builder, Position failure, const Value& record, const Value& scope) {
  const auto arguments = builder.nodes({builder.term(record), scope.node, builder.constant(module_of(builder).name())});
  builder.may_fail(builder.helper(helpers::is_record_accessible, "is_record_accessible", arguments), failure);
}

void get_fields(Builder& builder, Position absent, const Value& record, const Repeated<Value, Target>& wanted) {
  Vector<Node*> values(&builder.graph.arena);
  for (const auto& [field, target] : wanted) {
    Node* value = builder.helper(record_field, "record_field", builder.nodes({builder.term(record), field.node}));
    values.push_back(builder.may_fail(value, absent));
  }
  for (size_t index = 0; index < values.size(); ++index) std::get<Target>(wanted[index]).write(values[index]);
}

void get_field(Builder& builder, MaybePosition failure, const Value& record, const Value& identity, const Value& field,
               Target value) {
  const auto arguments =
      builder.nodes({builder.address_of(&module_of(builder)), builder.term(record), identity.node, field.node});
  value.write(builder.may_fail(builder.helper(helpers::get_record_field, "get_record_field", arguments), failure));
}

void put(Builder& builder, MaybePosition failure, const Value& identity, const Value& source, Target record,
         const Vector<Value>& fields_and_values) {
  Vector<Value> arguments(
      {builder.small(std::ssize(fields_and_values)), builder.address_of(&module_of(builder)), identity, source},
      &builder.graph.arena);
  arguments.insert(arguments.end(), fields_and_values.begin(), fields_and_values.end());
  Node* made = builder.helper(helpers::put_record, "put_record", builder.terms(arguments), Type::of(kRecord));
  record.write(builder.may_fail(made, failure));
}

constexpr Translation kRows[] = {
    translation<Opcode::IsRecord, is_named>(),
    translation<Opcode::IsRecordAccessible, is_accessible>(),
    translation<Opcode::GetRecordFields, get_fields>(),
    translation<Opcode::GetRecordField, get_field>(),
    translation<Opcode::PutRecord, put>(),
};

}  // namespace

std::span<const Translation> record_translations() { return kRows; }

}  // namespace clause::jit
