// tools/clause/pack/zip.h: reads the zip archive inside an escript.
#pragma once

#include <map>

#include "bytecode/archive.h"
#include "tools/clause/pack/storage.h"

namespace clause::pack {

// The files by path, without the folders. Throws FormatError.
std::map<std::string, bytecode::PackedFile> read_zip(Bytes zip, Storage& storage);

}  // namespace clause::pack
