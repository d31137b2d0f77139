// tools/clause/pack/library_beams.cpp: knows the functions that read .beam files, and writes interfaces.
#include "tools/clause/pack/library_beams.h"

#include <algorithm>

#include "bytecode/beam/beam_file.h"
#include "bytecode/byte_stream.h"

namespace clause::pack {

namespace {

using bytecode::as_bytes, bytecode::ByteWriter;

struct Reader {
  std::string_view module, function;  // no function stands for all
};

constexpr Reader kReaders[] = {
    {"beam_lib", ""},   {"code", "get_doc"}, {"code", "get_object_code"},   {"cover", ""},
    {"shell_docs", ""}, {"xref", ""},        {"Elixir.Code", "fetch_docs"}, {"Elixir.Code.Typespec", ""},
};

void add_chunk(ByteWriter& out, std::string_view name, Bytes contents) {
  out.append(as_bytes(name));
  out.big_endian(contents.size(), 4);
  out.append(contents);
  while (out.bytes().size() % 4 != 0) out.byte(0);
}

std::vector<uint8_t> interface_of(const Module& module) {
  const bytecode::ModuleImage image(module.image);
  std::vector<std::string_view> names{image.atoms[0]};
  std::vector<uint32_t> exports;  // for each: its name's position from one, its arity, and a label
  for (const bytecode::FunctionHead& head : image.functions) {
    const std::string_view name = image.atoms[head.name];
    if (!head.is_exported() || name.size() > UINT8_MAX) continue;
    if (name != names.back()) names.push_back(name);
    exports.insert(exports.end(), {static_cast<uint32_t>(names.size()), head.arity, 0});
  }
  ByteWriter atom_table;
  atom_table.big_endian(names.size(), 4);
  for (const std::string_view name : names) {
    atom_table.byte(static_cast<uint8_t>(name.size()));
    atom_table.append(as_bytes(name));
  }
  ByteWriter export_table;
  export_table.big_endian(exports.size() / 3, 4);
  for (const uint32_t word : exports) export_table.big_endian(word, 4);

  ByteWriter chunks;
  chunks.append(as_bytes("BEAM"));
  add_chunk(chunks, "AtU8", atom_table.bytes());
  add_chunk(chunks, "ExpT", export_table.bytes());
  if (!image.attributes.empty()) add_chunk(chunks, "Attr", image.attributes);
  if (image.atoms[0].starts_with("Elixir.") && !module.beam.empty()) {
    const bytecode::BeamFile beam(module.beam);
    if (const auto checks = beam.find_chunk("ExCk")) add_chunk(chunks, "ExCk", *checks);
  }
  ByteWriter file;
  add_chunk(file, "FOR1", chunks.bytes());
  return file.release();
}

}  // namespace

Beams beams_needed(const Calls& calls, const Program& program, const Linker& linker) {
  for (const auto& [module, function] : kReaders) {
    const auto is_reader = [&](const Call& call) {
      return call.module == module && (function.empty() || call.function == function);
    };
    const std::string dotted = std::string(module).append(".").append(function);
    const auto named = program.named.lower_bound(dotted);
    if (named != program.named.end() && named->starts_with(dotted)) return Beams::whole;
    for (const auto& [caller, made] : calls) {
      if (std::ranges::any_of(made, is_reader)) return Beams::whole;
    }
  }
  if (linker.needs("dialyzer") || linker.needs("iex")) return Beams::whole;
  return linker.needs("elixir") || program.package_of("elixir") != nullptr ? Beams::interfaces : Beams::none;
}

void reduce_beams(Package& package, Beams needed, Storage& storage) {
  if (needed == Beams::whole) return;
  std::erase_if(package.files, [](const auto& entry) { return entry.first.starts_with(kDocumentationFolder); });
  for (auto& [name, module] : package.modules) {
    module.beam = needed == Beams::none ? Bytes() : storage.keep(interface_of(module));
  }
}

}  // namespace clause::pack
