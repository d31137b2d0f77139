// vm/code/module.cpp: one module's tables.
#include "vm/code/module.h"

#include <algorithm>

#include "vm/code/lambdas.h"
#include "vm/code/library.h"
#include "vm/code/routine.h"
#include "vm/data/external_format.h"
#include "vm/memory/heap.h"
#include "vm/memory/literals.h"
#include "vm/term/atoms.h"

namespace clause {

Function::Function(Module& owner, uint32_t function_index)
    : Callable(Type::function, owner.name(), owner.atoms[owner.image.functions[function_index].name],
               owner.image.functions[function_index].arity),
      module(owner),
      index(function_index) {}

Module::Module(bytecode::Bytes bytes, std::vector<uint8_t> storage)
    : owned_bytes(std::move(storage)), image(bytes), literals_(new std::atomic<Term>[image.literals.size()]) {
  atoms.reserve(image.atoms.size());
  for (const std::string_view text : image.atoms) {
    if (atoms.emplace_back(intern(text)).is_none()) throw bytecode::FormatError("the table of atoms is full");
  }
  for (uint32_t index = 0; index < image.functions.size(); ++index) functions.emplace_back(*this, index);
  for (size_t index = 0; index < image.literals.size(); ++index) {
    literals_[index].store(Term::none(), std::memory_order_relaxed);
  }
  awaits_library = std::ranges::any_of(image.imports, [this](const bytecode::Import& import) {
    return atoms[import.function].same_word("load_nif"_atom) && atoms[import.module].same_word("erlang"_atom);
  });
  std::array<uint8_t, 16> md5{};
  std::copy_n(image.md5.begin(), std::min(image.md5.size(), md5.size()), md5.begin());
  for (const bytecode::Lambda& row : image.lambdas) {
    const uint32_t arity = functions[row.function].arity - row.free_count;
    lambdas.push_back(&take_lambda({name(), md5, row.index, row.old_unique, arity, row.free_count}));
  }
}

Module::~Module() {
  for (Lambda* lambda : lambdas) give_back_lambda(*lambda);
  for (const Function& function : functions) delete function.routine.load();
}

void Module::bind_lambdas() {
  for (size_t index = 0; index < lambdas.size(); ++index) {
    lambdas[index]->function.store(&functions[image.lambdas[index].function], std::memory_order_release);
  }
}

void Module::unbind_lambdas() {
  for (Lambda* lambda : lambdas) {
    lambda->function.store(nullptr);
    lambda->entry.store(clause_call_gate);
    lambda->loop.store(&kNoFunLoop);
  }
}

Term Module::add_literal(Term term) const {
  const Term literal = make_literal(term);
  const std::lock_guard lock(added_literals_mutex_);
  return added_literals_.emplace_back(literal);
}

const Function* Module::find_exported(Term function_name, uint32_t arity) const {
  for (const Function& function : functions) {
    const bool matches = function.name.same_word(function_name) && function.arity == arity;
    if (matches && image.functions[function.index].is_exported()) return &function;
  }
  return nullptr;
}

Term Module::literal(uint32_t index) const {
  Term known = literals_[index].load(std::memory_order_acquire);
  if (!known.is_none()) return known;
  Heap scratch;
  const Term decoded =
      index == coverage_literal ? coverage_counters.term() : decode_external(scratch, image.literals[index]);
  if (decoded.is_none()) {
    halt_on_damage(bytecode::FormatError("a constant of module " + std::string(image.atoms[0]) + " is malformed"));
  }
  const Term literal = add_literal(decoded);
  return literals_[index].compare_exchange_strong(known, literal, std::memory_order_acq_rel) ? literal : known;
}

Term Module::constant(const bytecode::Operand& operand) const {
  switch (operand.kind) {
    case bytecode::OperandKind::integer: return Term::small(operand.value);
    case bytecode::OperandKind::atom: return atoms[static_cast<size_t>(operand.value)];
    case bytecode::OperandKind::literal: return literal(static_cast<uint32_t>(operand.value));
    default: return Term::nil();
  }
}

const Export& Module::import(uint32_t index) const {
  const bytecode::Import& row = image.imports[index];
  return export_of(atoms[row.module], atoms[row.function], row.arity);
}

}  // namespace clause
