// tools/clause/pack/own_escript.cpp: writes a zip archive, without compression or times.
#include "tools/clause/pack/own_escript.h"

#include <zlib.h>

#include "bytecode/byte_stream.h"

namespace clause::pack {

namespace {

using bytecode::as_bytes, bytecode::ByteWriter;

constexpr const char* kPath = "program.escript";

void put(ByteWriter& out, uint64_t value, size_t size) {
  for (size_t i = 0; i < size; ++i) out.byte(i < sizeof value ? static_cast<uint8_t>(value >> (8 * i)) : 0);
}

// The fields that a file's own header and its entry in the directory share.
void describe(ByteWriter& out, const std::string& name, Bytes contents) {
  constexpr uint64_t kVersion = 20, kNamesInUtf8 = 0x800, kFirstDayOf1980 = 0x21;
  put(out, kVersion, 2);
  put(out, kNamesInUtf8, 2);
  put(out, 0, 4);  // method and time
  put(out, kFirstDayOf1980, 2);
  put(out, crc32_z(0, contents.data(), contents.size()), 4);
  put(out, contents.size(), 4);
  put(out, contents.size(), 4);
  put(out, name.size(), 2);
  put(out, 0, 2);  // extra fields
}

std::vector<uint8_t> escript_of(const std::map<std::string, Bytes>& files) {
  ByteWriter zip;
  ByteWriter directory;
  for (const auto& [name, contents] : files) {
    directory.append(as_bytes("PK\1\2"));
    put(directory, 0, 2);  // who made it
    describe(directory, name, contents);
    put(directory, 0, 10);  // comment, disk and attributes
    put(directory, zip.bytes().size(), 4);
    directory.append(as_bytes(name));
    zip.append(as_bytes("PK\3\4"));
    describe(zip, name, contents);
    zip.append(as_bytes(name));
    zip.append(contents);
  }
  if (files.size() > UINT16_MAX) throw std::runtime_error("the program has too many files for escript:extract/2");
  ByteWriter script;
  script.append(as_bytes("#!/usr/bin/env escript\n"));
  script.append(zip.bytes());
  script.append(directory.bytes());
  script.append(as_bytes("PK\5\6"));
  put(script, 0, 4);  // disks
  put(script, files.size(), 2);
  put(script, files.size(), 2);
  put(script, directory.bytes().size(), 4);
  put(script, zip.bytes().size(), 4);
  put(script, 0, 2);  // comment
  return script.release();
}

}  // namespace

void add_own_escript(Program& program, Storage& storage) {
  Bytes script = as_bytes(program.escript);
  if (script.empty()) {
    std::map<std::string, Bytes> files;
    for (const Package& package : program.packages) {
      if (package.name.empty() || package.owner == Owner::language) continue;
      for (const auto& [path, file] : package.files) files[package.name + '/' + path] = file.contents;
      for (const auto& [name, module] : package.modules) files[package.name + "/ebin/" + name + ".beam"] = module.beam;
    }
    script = storage.keep(escript_of(files));
  }
  program.loose.files[kPath] = {script, false};
  program.properties["escript"] = kPath;
}

}  // namespace clause::pack
