// bytecode/module_image.cpp: reads and checks a module's tables. ModuleBuilder writes them, in the same order.
#include "bytecode/module_image.h"

#include <algorithm>

#include <string>

#include "bytecode/function_encoding.h"
#include "bytecode/literal_text.h"
#include "bytecode/verifier.h"

namespace clause::bytecode {

namespace {

constexpr const char* kDamaged = "a module's tables are damaged";
constexpr size_t kMd5Size = 16;
constexpr size_t kMostAtomCharacters = 255;

template <class Entry, class Read>
void read_table(ByteReader& in, std::vector<Entry>& table, Read read) {
  const uint32_t count = in.count();
  table.reserve(count);
  for (uint32_t i = 0; i < count; ++i) table.push_back(read());
}

std::string_view read_atom(ByteReader& in) {
  const Bytes text = in.counted();
  if (text.size() > kMostAtomCharacters) {
    size_t characters = 0;
    for (const uint8_t byte : text) characters += (byte & 0xc0) != 0x80 ? 1 : 0;
    if (characters > kMostAtomCharacters || text.size() > 4 * characters) in.fail();
  }
  return as_text(text);
}

TypeHint read_hint(ByteReader& in) {
  return {.kinds = static_cast<uint16_t>(in.number_below(TypeHint::kAny + 1)),
          .unit = static_cast<uint16_t>(1 + in.byte()),
          .minimum = unfold_sign(in.number()),
          .maximum = unfold_sign(in.number())};
}

RecordDefinition read_record(ByteReader& in, const ModuleImage& module) {
  RecordDefinition record{in.number_below(module.atoms.size()), in.byte() != 0};
  read_table(in, record.fields, [&] {
    RecordField field{in.number_below(module.atoms.size())};
    if (in.byte() == 0) return field;
    field.initial = decode_operand(in, Role::Constant);
    if (!is_valid_constant(module, field.initial)) in.fail();
    return field;
  });
  return record;
}

}  // namespace

ModuleImage::ModuleImage(Bytes bytes) {
  ByteReader in(bytes, kDamaged);
  const auto atom = [&] { return in.number_below(atoms.size()); };
  const auto arity = [&] { return in.number_below(kMostArguments + 1); };
  const auto word = [&] { return in.number_below(size_t{UINT32_MAX} + 1); };

  md5 = in.take(kMd5Size);
  read_table(in, atoms, [&] { return read_atom(in); });
  read_table(in, imports, [&] { return Import{atom(), atom(), arity()}; });
  std::vector<uint32_t> code_sizes;
  read_table(in, functions, [&] {
    code_sizes.push_back(word());
    return FunctionHead{atom(), arity(), in.byte()};
  });
  read_table(in, lambdas, [&] {
    const uint32_t function = in.number_below(functions.size());
    return Lambda{function, in.number_below(functions[function].arity + 1), word(), word()};
  });
  read_table(in, hints, [&] { return read_hint(in); });
  read_table(in, literals, [&] { return in.counted(); });
  read_table(in, records, [&] { return read_record(in, *this); });
  read_table(in, files_, [&] { return as_text(in.counted()); });
  if (const uint32_t function = in.number_below(functions.size() + 1); function != 0) on_load = function - 1;
  attributes = in.counted();
  compile_info = in.counted();
  locations_ = in.counted();
  for (size_t i = 0; i < functions.size(); ++i) functions[i].code = in.take(code_sizes[i]);
  if (atoms.empty() || hints.empty() || (on_load != kNoFunction && functions[on_load].arity != 0)) in.fail();
}

FunctionBody ModuleImage::decode_function(uint32_t index) const {
  const FunctionHead& head = functions[index];
  try {
    FunctionBody body = decode_body(head.code);
    verify(*this, body);
    return body;
  } catch (const FormatError& error) {
    throw FormatError(atom_text(atoms[0]) + ":" + atom_text(atoms[head.name]) + "/" + std::to_string(head.arity) +
                      ": " + error.what());
  }
}

bool ModuleImage::exports(std::string_view name, uint32_t arity) const {
  return std::ranges::any_of(functions, [&](const FunctionHead& function) {
    return function.is_exported() && function.arity == arity && atoms[function.name] == name;
  });
}

Location ModuleImage::location(uint32_t index) const {
  if (index == 0) return {};
  ByteReader in(locations_, kDamaged);
  in.take((index - 1) * kLocationSize);
  const uint64_t file = in.big_endian(2);
  return {file < files_.size() ? files_[file] : std::string_view(), in.word()};
}

}  // namespace clause::bytecode
