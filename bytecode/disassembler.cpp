// bytecode/disassembler.cpp: prints operands by role.
#include "bytecode/disassembler.h"

#include <algorithm>

#include "bytecode/instruction_info.h"
#include "bytecode/literal_text.h"

namespace clause::bytecode {

namespace {

constexpr std::string_view kHintNames[] = {"atom", "bitstring", "cons", "float",     "fun",   "integer", "map",
                                           "nil",  "pid",       "port", "reference", "tuple", "record"};
constexpr std::string_view kTypeTestNames[] = {"atom",     "boolean", "integer", "float",     "number", "list",
                                               "nil",      "cons",    "tuple",   "map",       "binary", "bitstring",
                                               "function", "pid",     "port",    "reference", "record"};
constexpr std::string_view kFailureNames[] = {"badmatch", "case_clause", "try_clause", "badrecord", "if_clause"};
constexpr std::string_view kSegmentNames[] = {"integer", "float", "binary", "append", "private_append",
                                              "string",  "utf8",  "utf16",  "utf32"};
static_assert(1 << std::size(kHintNames) == TypeHint::kAny + 1);
static_assert(std::size(kTypeTestNames) == static_cast<size_t>(TypeTest::native_record) + 1);
static_assert(std::size(kFailureNames) == static_cast<size_t>(FailureKind::if_clause) + 1);
static_assert(std::size(kSegmentNames) == static_cast<size_t>(SegmentType::utf32) + 1);

// The names of a Count that is really an enumeration; none for any other operand.
std::span<const std::string_view> names_for(Opcode opcode, size_t position) {
  if (opcode == Opcode::IsType && position == 2) return kTypeTestNames;
  if (opcode == Opcode::Fail && position == 0) return kFailureNames;
  if (opcode == Opcode::BuildBits && position % 5 == 2) return kSegmentNames;
  return {};
}

std::string hint_text(const TypeHint& hint) {
  std::string text;
  for (size_t bit = 0; bit < std::size(kHintNames); ++bit) {
    if ((hint.kinds >> bit & 1) != 0) text.append(text.empty() ? "" : "|").append(kHintNames[bit]);
  }
  if (hint.minimum != INT64_MIN || hint.maximum != INT64_MAX) {
    text.append(" ").append(hint.minimum == INT64_MIN ? "" : std::to_string(hint.minimum));
    text.append("..").append(hint.maximum == INT64_MAX ? "" : std::to_string(hint.maximum));
  }
  if (hint.unit != 1) text += " unit " + std::to_string(hint.unit);
  return '<' + text + '>';
}

std::string function_text(const ModuleImage& module, uint32_t name, uint32_t arity) {
  return atom_text(module.atoms[name]) + '/' + std::to_string(arity);
}

std::string function_text(const ModuleImage& module, size_t index) {
  return function_text(module, module.functions[index].name, module.functions[index].arity);
}

std::string operand_text(const ModuleImage& module, Role role, Operand operand) {
  if (role == Role::Function) return function_text(module, operand.value);
  if (role == Role::Lambda) return function_text(module, module.lambdas[operand.value].function);
  if (role == Role::Import) {
    const Import& import = module.imports[operand.value];
    return atom_text(module.atoms[import.module]) + ':' + function_text(module, import.function, import.arity);
  }
  std::string number = std::to_string(operand.value);
  const std::string hint = operand.hint == 0 ? "" : hint_text(module.hints[operand.hint]);
  switch (operand.kind) {
    case OperandKind::none: return "-";
    case OperandKind::x: return 'x' + number + hint;
    case OperandKind::y: return 'y' + number + hint;
    case OperandKind::floating: return 'f' + number;
    case OperandKind::label: return '@' + number;
    case OperandKind::atom: return atom_text(module.atoms[operand.value]);
    case OperandKind::nil: return "[]";
    case OperandKind::literal: return literal_text(module.literals[operand.value]);
    default: return number;
  }
}

std::string record_text(const ModuleImage& module, const RecordDefinition& record) {
  std::string fields;
  for (const RecordField& field : record.fields) {
    fields.append(fields.empty() ? "" : ", ").append(atom_text(module.atoms[field.name]));
    if (field.initial.kind != OperandKind::none) fields += " = " + operand_text(module, Role::Constant, field.initial);
  }
  return "record #" + atom_text(module.atoms[record.name]) + '{' + fields + (record.exported ? "}, exported\n" : "}\n");
}

}  // namespace

std::string describe_instruction(const ModuleImage& module, const FunctionBody& body, uint32_t index) {
  const Instruction& instruction = body.instructions[index];
  const InstructionInfo& info = info_of(instruction.opcode);
  const auto operands = body.operands_of(instruction);
  std::string text(info.name);
  for (size_t i = 0; i < operands.size(); ++i) {
    const auto names = names_for(instruction.opcode, i);
    text += i == 0 ? " " : ", ";
    text += names.empty() ? operand_text(module, info.role_of(i), operands[i]) : std::string(names[operands[i].value]);
  }
  if (instruction.handler != kNoLabel) text += " catch @" + std::to_string(instruction.handler);
  return text;
}

std::string disassemble_function(const ModuleImage& module, uint32_t index) {
  constexpr size_t kIndexWidth = 6;
  const FunctionBody body = module.decode_function(index);
  std::string text = "function " + function_text(module, index);
  if (module.functions[index].is_exported()) text += ", exported";
  if (module.on_load == index) text += ", on load";
  if (body.slot_count != 0) text += ", slots: " + std::to_string(body.slot_count);
  text += '\n';
  uint32_t shown_location = 0;
  for (uint32_t i = 0; i < body.instructions.size(); ++i) {
    const std::string number = std::to_string(i);
    text.append(kIndexWidth - std::min(kIndexWidth, number.size()), ' ').append(number).append("  ");
    text += describe_instruction(module, body, i);
    if (const uint32_t location = body.instructions[i].location; location != shown_location && location != 0) {
      const auto [file, line] = module.location(location);
      text.append("  % ").append(file).append(":").append(std::to_string(line));
      shown_location = location;
    }
    text += '\n';
  }
  return text;
}

std::string disassemble_module(const ModuleImage& module) {
  std::string text = "module " + atom_text(module.atoms[0]) + '\n';
  for (const RecordDefinition& record : module.records) text += record_text(module, record);
  for (uint32_t i = 0; i < module.functions.size(); ++i) text += '\n' + disassemble_function(module, i);
  return text;
}

}  // namespace clause::bytecode
