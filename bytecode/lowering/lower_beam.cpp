// bytecode/lowering/lower_beam.cpp: lowers a whole module, and verifies the result.
#include "bytecode/beam/beam_file.h"
#include "bytecode/external_term.h"
#include "bytecode/literal_text.h"
#include "bytecode/lowering/function_lowering.h"
#include "bytecode/module_image.h"

namespace clause::bytecode {

namespace {

// Each export is a name, an arity and a label.
std::vector<bool> read_exports(ByteReader in, const BeamCode& code) {
  std::vector<bool> exported(code.functions.size());
  for (uint32_t count = in.word(); count > 0; --count) {
    in.take(8);
    exported[code.function_entered_at(in.word())] = true;
  }
  return exported;
}

void read_lambdas(ByteReader in, const BeamCode& code, ModuleBuilder& module) {
  for (uint32_t count = in.word(); count > 0; --count) {
    in.take(8);
    const uint32_t function = code.function_entered_at(in.word());
    const uint32_t index = in.word();
    const uint32_t free_count = in.word();
    if (free_count > kMostArguments) in.fail();
    module.lambdas.push_back({function, free_count, index, in.word()});
  }
}

void plan_counters(const BeamCode& code, ModuleBuilder& module, Coverage& coverage) {
  coverage.counters_literal = module.append_literal(encode_float(0));
  std::map<std::pair<uint64_t, int64_t>, size_t> known;
  for (uint32_t position = 0; coverage.counts_lines() && position < code.instructions.size(); ++position) {
    if (code.instructions[position].opcode != BeamOpcode::executable_line) continue;
    const std::span<const BeamOperand> operands = code.operands_of(code.instructions[position]);
    if (operands.size() != 2) throw FormatError(kDamagedBeam);
    const auto [location, cover_id] = std::pair(static_cast<uint64_t>(operands[0].value), operands[1].value);
    const auto [entry, is_new] = known.try_emplace({location, cover_id}, coverage.lines.size());
    if (is_new)
      coverage.lines.push_back({location < module.location_count() ? static_cast<uint32_t>(location) : 0, cover_id});
    coverage.line_indexes[position] = entry->second;
  }
}

}  // namespace

std::vector<uint8_t> lower_beam(Bytes beam, Coverage* coverage) {
  const BeamFile file(beam);
  ModuleBuilder module;
  file.read_tables(module);
  const BeamCode code(file.chunk("Code"), module);
  const std::vector<bool> exported = read_exports(ByteReader(file.chunk("ExpT"), kDamagedBeam), code);
  if (const auto lambdas = file.find_chunk("FunT")) read_lambdas(ByteReader(*lambdas, kDamagedBeam), code, module);

  if (coverage != nullptr) coverage->mode = file.coverage_mode(coverage->mode);
  const bool counts = coverage != nullptr && coverage->mode != CoverageMode::none;
  if (counts) plan_counters(code, module, *coverage);

  const Bytes strings = file.chunk("StrT");
  for (uint32_t i = 0; i < code.functions.size(); ++i) {
    const BeamFunction& function = code.functions[i];
    if (function.is_on_load) module.on_load = i;
    const auto flags = static_cast<uint8_t>((exported[i] ? FunctionHead::kExported : 0) |
                                            (function.is_declared_nif ? FunctionHead::kDeclaredNif : 0));
    try {
      FunctionLowering lowering(code, i, strings, module, counts ? coverage : nullptr);
      module.add_function(function.name, function.arity, flags, lowering.run());
    } catch (const FormatError& error) {
      throw FormatError(atom_text(module.atom_at(function.name)) + "/" + std::to_string(function.arity) + ": " +
                        error.what());
    }
  }

  // Checking now reports a bad module when it is packed or loaded, and not at the first call of one function.
  std::vector<uint8_t> bytes = module.finish();
  const ModuleImage image(bytes);
  for (uint32_t i = 0; i < image.functions.size(); ++i) image.decode_function(i);
  return bytes;
}

}  // namespace clause::bytecode
