// vm/code/fast_paths.cpp: the table of fast paths, and the two instructions that call one.
#include "vm/code/fast_paths.h"

#include <algorithm>
#include <deque>

#include "vm/code/module.h"
#include "vm/context/fast_path.h"

namespace clause {
namespace {

struct FastPath : Export {
  FastPath(const Builtin& row, const char* witness_name)
      : Export(intern(row.module), intern(row.name), row.arity), witness(intern(witness_name)) {
    builtin = &row;
  }

  Term witness;
};

const std::deque<FastPath>& all_fast_paths() {
  static const auto* const all = [] {
    auto* paths = new std::deque<FastPath>;
    for (const FastPathTable* table = FastPathTable::first; table != nullptr; table = table->next) {
      for (const Builtin& row : table->rows) paths->emplace_back(row, table->witness);
    }
    return paths;
  }();
  return *all;
}

}  // namespace

const Export* fast_path_of(const Function& function) {
  for (const FastPath& path : all_fast_paths()) {
    const bool has_name = path.module_name.same_word(function.module_name) && path.name.same_word(function.name);
    if (!has_name || path.arity != function.arity) continue;
    const auto is_witness = [&path](const Function& other) { return other.name.same_word(path.witness); };
    return std::ranges::any_of(function.module.functions, is_witness) ? &path : nullptr;
  }
  return nullptr;
}

void try_fast_path_first(bytecode::FunctionBody& body, uint32_t arity) {
  using bytecode::Opcode;
  using bytecode::OperandKind;
  constexpr uint32_t kAdded = 2;
  for (bytecode::Operand& operand : body.operands) {
    if (operand.kind == OperandKind::label) operand.value += kAdded;
  }
  for (bytecode::Instruction& instruction : body.instructions) {
    if (instruction.handler != bytecode::kNoLabel) instruction.handler += kAdded;
  }

  const auto first = static_cast<uint32_t>(body.operands.size());
  body.operands.push_back({.kind = OperandKind::label, .value = kAdded});
  body.operands.push_back({.kind = OperandKind::number, .value = kFastPathImport});
  body.operands.push_back({.kind = OperandKind::x, .value = 0});
  for (uint32_t index = 0; index < arity; ++index) body.operands.push_back({.kind = OperandKind::x, .value = index});
  const auto count = static_cast<uint32_t>(body.operands.size()) - first;
  const uint32_t location = body.instructions.front().location;
  body.instructions.insert(body.instructions.begin(),
                           {{Opcode::Guard, first, count, location}, {Opcode::Return, first, 0, location}});
}

}  // namespace clause
