// bytecode/module_builder.cpp: writes a module's tables. ModuleImage reads them, in the same order.
#include "bytecode/module_builder.h"

#include "bytecode/external_term.h"
#include "bytecode/function_encoding.h"

namespace clause::bytecode {

namespace {

template <class Entry, class Write>
void write_table(ByteWriter& out, const std::vector<Entry>& table, Write write) {
  out.number(table.size());
  for (const Entry& entry : table) write(entry);
}

void write_numbers(ByteWriter& out, std::initializer_list<uint64_t> numbers) {
  for (const uint64_t number : numbers) out.number(number);
}

void write_hint(ByteWriter& out, const TypeHint& hint) {
  out.number(hint.kinds);
  out.byte(static_cast<uint8_t>(hint.unit - 1));
  write_numbers(out, {fold_sign(hint.minimum), fold_sign(hint.maximum)});
}

void write_record(ByteWriter& out, const RecordDefinition& record) {
  write_numbers(out, {record.name, record.exported});
  write_table(out, record.fields, [&](const RecordField& field) {
    const bool has_default = field.initial.kind != OperandKind::none;
    write_numbers(out, {field.name, has_default});
    if (has_default) encode_operand(out, Role::Constant, field.initial);
  });
}

}  // namespace

uint32_t ModuleBuilder::append_atom(std::string_view name) {
  const auto index = static_cast<uint32_t>(atoms_.size());
  atom_indexes_.emplace(atoms_.emplace_back(name), index);
  return index;
}

uint32_t ModuleBuilder::append_literal(Bytes encoded) {
  literals_.emplace_back(encoded.begin(), encoded.end());
  return static_cast<uint32_t>(literals_.size() - 1);
}

uint32_t ModuleBuilder::atom(std::string_view name) {
  const auto found = atom_indexes_.find(std::string(name));
  return found != atom_indexes_.end() ? found->second : append_atom(name);
}

uint32_t ModuleBuilder::literal(const std::vector<uint8_t>& encoded) {
  const auto [entry, is_new] = added_literals_.try_emplace(std::string(as_text(encoded)));
  if (is_new) entry->second = append_literal(encoded);
  return entry->second;
}

uint32_t ModuleBuilder::import(std::string_view module, std::string_view function, uint32_t arity) {
  const Import wanted{atom(module), atom(function), arity};
  for (uint32_t i = 0; i < imports.size(); ++i) {
    const Import& entry = imports[i];
    if (entry.module == wanted.module && entry.function == wanted.function && entry.arity == arity) return i;
  }
  imports.push_back(wanted);
  return static_cast<uint32_t>(imports.size() - 1);
}

void ModuleBuilder::add_function(uint32_t name, uint32_t arity, uint8_t flags, const FunctionBody& body) {
  functions_.push_back({name, arity, flags, encode_body(body)});
}

const std::string& ModuleBuilder::atom_at(uint64_t index) const {
  if (index >= atoms_.size()) throw FormatError("the module is damaged: it refers to an atom that is not there");
  return atoms_[index];
}

Bytes ModuleBuilder::literal_at(uint64_t index) const {
  if (index >= literals_.size()) throw FormatError("the module is damaged: it refers to a literal that is not there");
  return literals_[index];
}

void ModuleBuilder::add_atoms_of_literals() {
  for (const auto& encoded : literals_) {
    TermScanner scanner(encoded);
    while (const auto token = scanner.next()) {
      if (token->kind == TermToken::Kind::atom) atom(as_text(token->bytes));
    }
  }
}

std::vector<uint8_t> ModuleBuilder::finish() {
  add_atoms_of_literals();
  ByteWriter out;
  const auto write_text = [&](const std::string& text) { out.counted(as_bytes(text)); };
  out.append(md5);
  write_table(out, atoms_, write_text);
  write_table(out, imports, [&](Import entry) { write_numbers(out, {entry.module, entry.function, entry.arity}); });
  write_table(out, functions_, [&](const Function& function) {
    write_numbers(out, {function.code.size(), function.name, function.arity, function.flags});
  });
  write_table(out, lambdas, [&](Lambda lambda) {
    write_numbers(out, {lambda.function, lambda.free_count, lambda.index, lambda.old_unique});
  });
  write_table(out, hints, [&](const TypeHint& hint) { write_hint(out, hint); });
  write_table(out, literals_, [&](const std::vector<uint8_t>& encoded) { out.counted(encoded); });
  write_table(out, records, [&](const RecordDefinition& record) { write_record(out, record); });
  write_table(out, files, write_text);
  out.number(on_load == kNoFunction ? 0 : on_load + 1);
  out.counted(attributes);
  out.counted(compile_info);
  ByteWriter locations;
  for (const auto& [file, line] : locations_) {
    locations.big_endian(file, 2);
    locations.big_endian(line, 4);
  }
  out.counted(locations.bytes());
  for (const Function& function : functions_) out.append(function.code);
  return out.release();
}

}  // namespace clause::bytecode
