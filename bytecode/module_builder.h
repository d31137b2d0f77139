// bytecode/module_builder.h: collects a module's tables and functions, and encodes them as an image.
// Threads: a builder belongs to one thread.
#pragma once

#include <array>
#include <string>
#include <unordered_map>

#include "bytecode/module_image.h"

namespace clause::bytecode {

class ModuleBuilder {
public:
  // These append, so that indexes stay as they were in a .beam file. The first atom names the module.
  uint32_t append_atom(std::string_view name);
  uint32_t append_literal(Bytes encoded);
  // These reuse an equal entry.
  uint32_t atom(std::string_view name);
  uint32_t literal(const std::vector<uint8_t>& encoded);
  uint32_t import(std::string_view module, std::string_view function, uint32_t arity);

  void add_function(uint32_t name, uint32_t arity, uint8_t flags, const FunctionBody& body);
  void add_location(uint32_t file, uint32_t line) { locations_.emplace_back(file, line); }
  size_t location_count() const { return 1 + locations_.size(); }

  // Both throw FormatError if there is no such entry.
  const std::string& atom_at(uint64_t index) const;
  Bytes literal_at(uint64_t index) const;

  std::vector<uint8_t> finish();

  std::vector<Import> imports;
  std::vector<Lambda> lambdas;
  std::vector<TypeHint> hints{TypeHint{}};
  std::vector<RecordDefinition> records;
  std::vector<std::string> files;
  Bytes attributes, compile_info;
  std::array<uint8_t, 16> md5{};
  uint32_t on_load = kNoFunction;

private:
  struct Function {
    uint32_t name, arity;
    uint8_t flags;  // of FunctionHead
    std::vector<uint8_t> code;
  };

  void add_atoms_of_literals();

  std::vector<std::string> atoms_;
  std::unordered_map<std::string, uint32_t> atom_indexes_;
  std::vector<std::vector<uint8_t>> literals_;
  std::unordered_map<std::string, uint32_t> added_literals_;
  std::vector<Function> functions_;
  std::vector<std::pair<uint32_t, uint32_t>> locations_;
};

}  // namespace clause::bytecode
