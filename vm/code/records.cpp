// vm/code/records.cpp: creating, reading and updating native records.
#include "vm/code/records.h"

#include <algorithm>
#include <mutex>
#include <vector>

#include "vm/code/module.h"

namespace clause {
namespace {

Term make_definitions(const Module& module) {
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  if (const Term known = module.record_definitions.load(); !known.is_nil()) return known;

  Heap scratch;
  std::vector<Term> definitions;
  for (const bytecode::RecordDefinition& record : module.image.records) {
    std::vector<Term> elements{module.name(), module.atoms[record.name], Term::boolean(record.exported)};
    for (const bytecode::RecordField& field : record.fields) elements.push_back(module.atoms[field.name]);
    definitions.push_back(scratch.tuple_of(elements));
  }
  const Term literal = module.add_literal(scratch.tuple_of(definitions));
  module.record_definitions.store(literal);
  return literal;
}

Term definition_of(const Module& module, size_t index) {
  const Term known = module.record_definitions.load(std::memory_order_acquire);
  return Tuple(known.is_nil() ? make_definitions(module) : known)[index];
}

Term* find_value(Record& record, Term field) {
  const std::span<const Term> fields = record.fields();
  for (size_t index = 0; index < fields.size(); ++index) {
    if (fields[index].same_word(field)) return record.values() + index;
  }
  return nullptr;
}

Result badrecord(Context& context, Term culprit) {
  return context.error(context.heap.tuple("badrecord"_atom, culprit));
}

Result badfield(Context& context, const Record& record, Term field) {
  return field_error(context, "badfield"_atom, record.module(), record.name(), field);
}

bool has_identity(Term term, Term identity, const Module& current) {
  if (identity.is_tuple_of(2)) {
    return is_record_named(term, Tuple(identity)[0], Tuple(identity)[1]) && term.as<Record>().exported();
  }
  return identity.same_word("_"_atom) ? term.is_record() : is_record_named(term, current.name(), identity);
}

Result set_fields(Context& context, Term fresh, std::span<const Term> fields_and_values) {
  for (size_t at = 0; at < fields_and_values.size(); at += 2) {
    Term* value = find_value(fresh.as<Record>(), fields_and_values[at]);
    if (value == nullptr) return badfield(context, fresh.as<Record>(), fields_and_values[at]);
    *value = fields_and_values[at + 1];
  }
  return fresh;
}

Result create(Context& context, const Module& module, size_t index, std::span<const Term> fields_and_values) {
  const Term term = allocate_record(context.heap, definition_of(module, index));
  auto& record = term.as<Record>();
  std::fill_n(record.values(), record.size(), Term::none());
  const Result result = set_fields(context, term, fields_and_values);
  if (!result.ok()) return result;

  for (size_t field = 0; field < record.size(); ++field) {
    if (!record.values()[field].is_none()) continue;
    const bytecode::Operand& initial = module.image.records[index].fields[field].initial;
    if (initial.kind == bytecode::OperandKind::none) {
      return field_error(context, "novalue"_atom, record.module(), record.name(), record.fields()[field]);
    }
    record.values()[field] = module.constant(initial);
  }
  return term;
}

Result create_remote(Context& context, Tuple identity, std::span<const Term> fields_and_values) {
  const Module* module = identity[0].is_atom() ? load_directly(identity[0]) : nullptr;
  const auto index = module == nullptr ? std::nullopt : find_record_declaration(*module, identity[1]);
  if (!index || !module->image.records[*index].exported) return badrecord(context, identity.term());
  return create(context, *module, *index, fields_and_values);
}

}  // namespace

std::optional<size_t> find_record_declaration(const Module& module, Term name) {
  for (size_t index = 0; index < module.image.records.size(); ++index) {
    if (module.atoms[module.image.records[index].name].same_word(name)) return index;
  }
  return std::nullopt;
}

Result field_error(Context& context, Term reason, Term module, Term name, Term field) {
  Heap& heap = context.heap;
  return context.error(heap.tuple(reason, heap.tuple(heap.tuple(module, name), field)));
}

bool is_record_accessible(Term record, Term scope, Term current_module) {
  if (!record.is_record()) return false;
  return record.as<Record>().exported() ||
         (scope.same_word("auto_local"_atom) && record.as<Record>().module().same_word(current_module));
}

Term record_field(Term record, Term field) {
  const Term* value = record.is_record() ? find_value(record.as<Record>(), field) : nullptr;
  return value == nullptr ? Term::none() : *value;
}

Result get_record_field(Context& context, const Module& current, Term source, Term identity, Term field) {
  if (!has_identity(source, identity, current)) return badrecord(context, source);
  const Term* value = find_value(source.as<Record>(), field);
  return value == nullptr ? badfield(context, source.as<Record>(), field) : *value;
}

Result update_record(Context& context, Term record, std::span<const Term> fields_and_values) {
  auto& original = record.as<Record>();
  const Term copy = allocate_record(context.heap, original.definition);
  std::copy_n(original.values(), original.size(), copy.as<Record>().values());
  return set_fields(context, copy, fields_and_values);
}

Result put_record(Context& context, const Module& current, Term identity, Term source,
                  std::span<const Term> fields_and_values) {
  if (!source.is_nil()) {
    if (!has_identity(source, identity, current)) return badrecord(context, source);
    return update_record(context, source, fields_and_values);
  }
  if (identity.is_tuple_of(2)) return create_remote(context, Tuple(identity), fields_and_values);
  const auto index = find_record_declaration(current, identity);
  if (!index) return badrecord(context, context.heap.tuple(current.name(), identity));
  return create(context, current, *index, fields_and_values);
}

}  // namespace clause
