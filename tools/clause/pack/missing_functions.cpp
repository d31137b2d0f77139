// tools/clause/pack/missing_functions.cpp: searches each function for a path to a successful return.
#include "tools/clause/pack/missing_functions.h"

#include <algorithm>

#include "bytecode/external_term.h"
#include "bytecode/instruction_info.h"
#include "stdlib/embedded.h"
#include "vm/context/builtin.h"

namespace clause::pack {

namespace {

using bytecode::FunctionBody, bytecode::Instruction, bytecode::ModuleImage, bytecode::Opcode, bytecode::Operand,
    bytecode::OperandKind;

constexpr int kDeepestChain = 200;

bool raises(const Call& call) {
  return call.module == "erlang" && (call.function == "error" || call.function == "throw" ||
                                     (call.function == "exit" && call.arity == 1) || call.function == "raise");
}

bool is_result(const Operand& operand) { return operand.kind == OperandKind::x && operand.value == 0; }

bool is_atom(const ModuleImage& image, const Operand& operand, std::string_view name) {
  return operand.kind == OperandKind::atom && image.atoms[operand.value] == name;
}

bool is_return(const FunctionBody& body, uint64_t position) {
  return position < body.instructions.size() && body.instructions[position].opcode == Opcode::Return;
}

bool is_error_literal(const ModuleImage& image, const Operand& operand) {
  if (operand.kind != OperandKind::literal) return false;
  bytecode::TermScanner scanner(image.literals[operand.value]);
  const auto tuple = scanner.next();
  return tuple->kind == bytecode::TermToken::Kind::tuple && tuple->children != 0 &&
         bytecode::as_text(scanner.next()->bytes) == "error";
}

// Whether the instruction, on its way to `next`, shows that the function is about to return {error, Reason}, or to
// pass on a result that was not {ok, Value}.
bool leads_to_error(const ModuleImage& image, const FunctionBody& body, uint32_t position, uint64_t next) {
  if (!is_return(body, next)) return false;
  const Instruction& instruction = body.instructions[position];
  const auto operands = body.operands_of(instruction);
  switch (instruction.opcode) {
    case Opcode::Move: return is_result(operands[1]) && is_error_literal(image, operands[0]);
    case Opcode::MakeTuple:
      return is_result(operands[0]) && operands.size() > 1 && is_atom(image, operands[1], "error");
    case Opcode::IsTaggedTuple:
      return is_result(operands[1]) && is_atom(image, operands[3], next == position + 1 ? "error" : "ok");
    default: return false;
  }
}

std::vector<uint32_t> successors(const FunctionBody& body, uint32_t position) {
  const Instruction& instruction = body.instructions[position];
  std::vector<uint32_t> next;
  if (bytecode::info_of(instruction.opcode).flow == bytecode::Flow::continues) next.push_back(position + 1);
  for (const Operand& operand : body.operands_of(instruction)) {
    if (operand.kind == OperandKind::label) next.push_back(static_cast<uint32_t>(operand.value));
  }
  return next;
}

bool leaves_function(Opcode opcode) {
  constexpr Opcode kOpcodes[] = {Opcode::Return, Opcode::TailCall, Opcode::TailCallImport, Opcode::TailCallFun,
                                 Opcode::TailApply};
  return std::ranges::count(kOpcodes, opcode) != 0;
}

}  // namespace

MissingFunctions::MissingFunctions(FindModule find_module)
    : find_module_(std::move(find_module)), replacements_(embedded_library()) {
  for (const BuiltinTable* table = BuiltinTable::first; table != nullptr; table = table->next) {
    for (const Builtin& row : table->rows) builtins_.insert({row.module, row.name, row.arity});
  }
}

bool MissingFunctions::is_built_in(const Call& call) const {
  return builtins_.contains(call) || is_replaced(call.module);
}

const ModuleImage* MissingFunctions::open(Bytes bytes) {
  return bytes.empty() ? nullptr : &images_.try_emplace(bytes.data(), bytes).first->second;
}

MissingFunctions::Outcome MissingFunctions::outcome_of(const Call& call) {
  if (raises(call)) return {.returns = false};
  if (builtins_.contains(call)) return {};
  const ModuleImage* original = open(find_module_(call.module));
  const auto in_otp = original != nullptr ? find_export(*original, call.function, call.arity) : std::nullopt;
  if (!in_otp) return {};
  if (!is_replaced(call.module)) return outcome_of(*original, *in_otp);
  const ModuleImage& replacement = *open(*replacements_.find_module(call.module));
  const auto own = find_export(replacement, call.function, call.arity);
  return own ? outcome_of(replacement, *own) : Outcome{false, call.name()};
}

MissingFunctions::Outcome MissingFunctions::outcome_of(const ModuleImage& image, uint32_t function) {
  const bytecode::FunctionHead& head = image.functions[function];
  const Call own{image.atoms[0], image.atoms[head.name], head.arity};
  if (builtins_.contains(own) || depth_ == kDeepestChain) return {};
  // While it is being searched, a function is taken to return. That can hide a warning, but never adds one.
  const auto [entry, is_new] = outcomes_.try_emplace({&image, function});
  if (!is_new) return entry->second;
  ++depth_;
  entry->second = follow_paths(image, image.decode_function(function), own);
  --depth_;
  return entry->second;
}

MissingFunctions::Outcome MissingFunctions::follow_paths(const ModuleImage& image, const FunctionBody& body,
                                                         const Call& own) {
  Outcome failure{.returns = false};
  bool returns_errors = false;
  std::vector<bool> seen(body.instructions.size());
  for (std::vector<uint32_t> pending{0}; !pending.empty();) {
    const uint32_t position = pending.back();
    pending.pop_back();
    if (seen[position]) continue;
    seen[position] = true;
    const Instruction& instruction = body.instructions[position];
    Outcome step;
    if (instruction.opcode == Opcode::Call || instruction.opcode == Opcode::TailCall) {
      step = outcome_of(image, static_cast<uint32_t>(body.operands_of(instruction)[0].value));
    } else if (instruction.opcode == Opcode::CallImport || instruction.opcode == Opcode::TailCallImport) {
      const bytecode::Import& import = image.imports[body.operands_of(instruction)[0].value];
      const Call call{image.atoms[import.module], image.atoms[import.function], import.arity};
      // OTP's modules hold a call of nif_error in the place of each function that its runtime provides.
      step = call.module == "erlang" && call.function == "nif_error" ? Outcome{false, own.name()} : outcome_of(call);
    }
    if (!step.returns) {
      if (failure.missing.empty()) failure.missing = step.missing;
      if (instruction.handler != bytecode::kNoLabel) pending.push_back(instruction.handler);
      continue;
    }
    if (leaves_function(instruction.opcode)) return {};
    for (const uint32_t next : successors(body, position)) {
      const bool is_error = leads_to_error(image, body, position, next);
      returns_errors |= is_error;
      if (!is_error) pending.push_back(next);
    }
  }
  return failure.missing.empty() && returns_errors ? Outcome{} : failure;
}

}  // namespace clause::pack
