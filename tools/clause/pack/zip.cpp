// tools/clause/pack/zip.cpp: inflates every file of an archive.
#include "tools/clause/pack/zip.h"

#include "bytecode/zip_file.h"

namespace clause::pack {

std::map<std::string, bytecode::PackedFile> read_zip(Bytes zip, Storage& storage) {
  const bytecode::ZipFile archive(zip);
  std::map<std::string, bytecode::PackedFile> files;
  for (const auto& [path, entry] : archive.entries()) {
    if (!path.ends_with('/')) files[path] = {storage.keep(archive.read(entry)), entry.executable};
  }
  return files;
}

}  // namespace clause::pack
