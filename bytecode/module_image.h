// bytecode/module_image.h: one lowered module, read in place from its encoded bytes.
//
// Opening an image reads its tables; a function is decoded and verified only when it is asked for.
// Threads: an image never changes, so any thread may use it. The bytes must outlive it.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "bytecode/bytes.h"
#include "bytecode/coverage.h"
#include "bytecode/function_body.h"

namespace clause::bytecode {

// Names are indexes into the module's atoms.
struct Import {
  uint32_t module, function, arity;
};

struct FunctionHead {
  enum Flag : uint8_t { kExported = 1, kDeclaredNif = 2 };

  bool is_exported() const { return (flags & kExported) != 0; }
  bool is_declared_nif() const { return (flags & kDeclaredNif) != 0; }  // named by a -nifs attribute

  uint32_t name, arity;
  uint8_t flags;
  Bytes code;
};

// The function takes the fun's arguments, then its free variables.
struct Lambda {
  uint32_t function, free_count, index, old_unique;
};

struct Location {
  std::string_view file;  // UTF-8
  uint32_t line;
};

struct RecordField {
  uint32_t name;
  Operand initial;  // a constant, or of kind none if the field has no default
};

struct RecordDefinition {
  uint32_t name;
  bool exported;
  std::vector<RecordField> fields;
};

inline constexpr uint32_t kNoFunction = UINT32_MAX;

// Every index in these tables, and in a decoded function, has been checked. What decodes throws FormatError.
class ModuleImage {
public:
  explicit ModuleImage(Bytes bytes);

  FunctionBody decode_function(uint32_t index) const;
  Location location(uint32_t index) const;  // location 0 has no file and line 0
  bool exports(std::string_view name, uint32_t arity) const;
  size_t location_count() const { return 1 + locations_.size() / kLocationSize; }

  std::vector<std::string_view> atoms;  // UTF-8; the module's name first; includes those inside literals
  std::vector<Import> imports;
  std::vector<FunctionHead> functions;
  std::vector<Lambda> lambdas;
  std::vector<Bytes> literals;  // each in the external term format, with its version byte
  std::vector<TypeHint> hints;
  std::vector<RecordDefinition> records;
  Bytes attributes, compile_info;  // in the external term format; empty if the module was stripped
  Bytes md5;
  uint32_t on_load = kNoFunction;

private:
  static constexpr size_t kLocationSize = 6;  // a file's index in two bytes, then the line in four

  std::vector<std::string_view> files_;
  Bytes locations_;
};

// Lowers a .beam file (plain or gzipped) into the bytes of an image. Throws FormatError.
std::vector<uint8_t> lower_beam(Bytes beam, Coverage* coverage = nullptr);

}  // namespace clause::bytecode
