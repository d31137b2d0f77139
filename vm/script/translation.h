// vm/script/translation.h: turns each kind of script into the bytes of an archive.
//
// Threads: the main one, before there is any other.
#pragma once

#include <string>
#include <vector>

#include "bytecode/escript.h"
#include "vm/code/library.h"

namespace clause {

// A compiled script has a property for each file that went into it: this, then the path. It holds the contents.
inline constexpr std::string_view kInputPrefix = "input:";
// Set if the same script and inputs might compile to something else.
inline constexpr std::string_view kUncacheable = "uncacheable";
inline constexpr std::string_view kWarnings = "warnings";

// An archive that only names the module to start, one of stdlib/.
std::vector<uint8_t> archive_starting(std::string_view module, std::string_view flags = {});

// An archive with the one module, to be laid over the library. Throws bytecode::FormatError.
std::vector<uint8_t> translate_beam(const bytecode::Escript& script, const bytecode::Archive& library);

// The same for source. The compiler runs on a VM in another process, so that the script's first run starts from the
// same state as its later ones. Returns nothing after compile errors.
std::vector<uint8_t> translate_source(const std::string& path, const bytecode::Escript& script,
                                      const bytecode::Archive& library);

// A whole program, from `clause pack`. Returns nothing if that has refused.
std::vector<uint8_t> translate_archive(const std::string& path, const std::string& packer, const std::string& library);

}  // namespace clause
