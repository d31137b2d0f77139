// tools/clause/pack/code_signature.h: macOS's ad-hoc signature, which has a hash of each page and names no signer.
#pragma once

#include <vector>

#include "bytecode/bytes.h"

namespace clause::pack {

// The file has to state this before it can be hashed.
size_t size_of_signature(size_t file_size, std::string_view name);

// For all that comes before the signature. The segment of code starts the file, and has that many bytes.
std::vector<uint8_t> ad_hoc_signature(bytecode::Bytes file, std::string_view name, uint64_t code_bytes);

}  // namespace clause::pack
