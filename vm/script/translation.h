// vm/script/translation.h: turns each kind of script into the bytes of an archive.
//
// Threads: the main one, before there is any other.
#pragma once

#include <string>
#include <vector>

#include "bytecode/escript.h"
#include "vm/code/library.h"

namespace clause {

inline constexpr std::string_view kWarnings = "warnings";

// An archive that only names the module to start, one of stdlib/.
std::vector<uint8_t> archive_starting(std::string_view module, std::string_view flags = {});

// An archive with the one module, to be laid over the library. Throws bytecode::FormatError.
std::vector<uint8_t> translate_beam(const bytecode::Escript& script, const bytecode::Archive& library);

// The same for source. The compiler runs on a VM in another process, so that the script's first run starts from the
// same state as its later ones. Returns nothing after compile errors.
std::vector<uint8_t> translate_source(const std::string& path, const bytecode::Escript& script,
                                      const bytecode::Archive& library);

// The `clause` command, and the packed library that it is to use.
struct Packer {
  std::string path, library;
};

// The same for an escript that holds an archive. Returns nothing if the packer has refused.
std::vector<uint8_t> translate_archive(const std::string& path, std::string_view contents, const Packer& packer);

// The same for the folder of Elixir's applications. Its main/1 runs the Elixir script at the program's path.
std::vector<uint8_t> translate_elixir(const std::string& folder, const Packer& packer);

}  // namespace clause
