// vm/builtins/records.cpp: the module `records`, which reflects on native records.
#include "vm/code/records.h"

#include <algorithm>
#include <vector>

#include "vm/code/module.h"
#include "vm/context/builtin.h"
#include "vm/data/lists.h"
#include "vm/data/maps.h"

namespace clause {
namespace {

using AnyRecord = Checked<&Term::is_record>;

Result error_about(Context& context, Term reason, Term culprit) {
  return context.error(context.heap.tuple(reason, culprit));
}

Result get(Context& /*context*/, Term field, AnyRecord record) {
  const Term value = record_field(record, field);
  return value.is_none() ? badarg() : value;
}

Result get_module(Context& /*context*/, AnyRecord record) { return record.as<Record>().module(); }

Result get_name(Context& /*context*/, AnyRecord record) { return record.as<Record>().name(); }

Result get_field_names(Context& context, Term record) {
  if (!record.is_record()) return error_about(context, "badrecord"_atom, record);
  return context.heap.list_of(record.as<Record>().fields());
}

Result is_exported(Context& context, Term record) {
  if (!record.is_record()) return error_about(context, "badrecord"_atom, record);
  return Term::boolean(record.as<Record>().exported());
}

Result create(Context& context, Term module, Term name, Term pairs, Term options) {
  if (!module.is_atom() || !name.is_atom()) return error_about(context, "badrecord"_atom, name);
  if (!options.is_map()) return error_about(context, "badmap"_atom, options);
  const Term exported = map_get(options, "is_exported"_atom);
  if (map_size(options) != 1 || !exported.is_boolean() || !ListElements::accepts(pairs)) return badarg();

  std::vector<Term> definition{module, name, exported};
  std::vector<Term> values;
  for (const Term pair : ListElements(pairs)) {
    if (!pair.is_tuple_of(2)) return badarg();
    const Term field = Tuple(pair)[0];
    if (!field.is_atom()) return field_error(context, "badfield"_atom, module, name, field);
    definition.push_back(field);
    values.push_back(Tuple(pair)[1]);
  }
  context.charge(values.size());
  if (definition.size() > kMaxTupleArity) return system_limit();
  if (!are_distinct_fields(std::span(definition).subspan(Record::kFirstField))) return badarg();
  const Term record = allocate_record(context.heap, context.heap.tuple_of(definition));
  std::copy(values.begin(), values.end(), record.as<Record>().values());
  return record;
}

Result update(Context& context, Term source, Term module, Term name, Term changes) {
  if (!source.is_record()) return error_about(context, "badrecord"_atom, source);
  const bool takes_any = name.same_word("_"_atom);
  if (!takes_any && !is_record_named(source, module, name)) return error_about(context, "badrecord"_atom, name);
  if (!changes.is_map()) return error_about(context, "badmap"_atom, changes);
  std::vector<Term> fields_and_values;
  for (const auto [field, value] : Map(changes)) fields_and_values.insert(fields_and_values.end(), {field, value});
  return update_record(context, source, fields_and_values);
}

Result get_definition(Context& context, Atom module_name, Atom name) {
  const Module* module = load_directly(module_name);
  const auto index = module == nullptr ? std::nullopt : find_record_declaration(*module, name);
  if (!index) return badarg();
  Heap& heap = context.heap;
  const bytecode::RecordDefinition& record = module->image.records[*index];
  ListBuilder fields(heap);
  for (const auto& [field_name, initial] : record.fields) {
    const Term field = module->atoms[field_name];
    fields.push(initial.kind == bytecode::OperandKind::none ? field : heap.tuple(field, module->constant(initial)));
  }
  return heap.tuple(make_map(heap, "is_exported"_atom, Term::boolean(record.exported)), fields.finish());
}

constexpr Builtin kBuiltins[] = {
    builtin<get>("records", "get"),
    builtin<get_module>("records", "get_module"),
    builtin<get_name>("records", "get_name"),
    builtin<get_field_names>("records", "get_field_names"),
    builtin<is_exported>("records", "is_exported"),
    builtin<create>("records", "create"),
    builtin<update>("records", "update"),
    builtin<get_definition>("records", "get_definition"),
};
const BuiltinTable table(kBuiltins);

}  // namespace
}  // namespace clause
