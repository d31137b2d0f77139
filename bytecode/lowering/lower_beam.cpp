// bytecode/lowering/lower_beam.cpp: lowers a whole module, and verifies the result.
#include "bytecode/beam/beam_file.h"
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

}  // namespace

std::vector<uint8_t> lower_beam(Bytes beam) {
  const BeamFile file(beam);
  ModuleBuilder module;
  file.read_tables(module);
  const BeamCode code(file.chunk("Code"), module);
  const std::vector<bool> exported = read_exports(ByteReader(file.chunk("ExpT"), kDamagedBeam), code);
  if (const auto lambdas = file.find_chunk("FunT")) read_lambdas(ByteReader(*lambdas, kDamagedBeam), code, module);

  const Bytes strings = file.chunk("StrT");
  for (uint32_t i = 0; i < code.functions.size(); ++i) {
    const BeamFunction& function = code.functions[i];
    if (function.is_on_load) module.on_load = i;
    const auto flags = static_cast<uint8_t>((exported[i] ? FunctionHead::kExported : 0) |
                                            (function.is_declared_nif ? FunctionHead::kDeclaredNif : 0));
    try {
      module.add_function(function.name, function.arity, flags, FunctionLowering(code, i, strings, module).run());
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
