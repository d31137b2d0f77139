// stdlib/pack_library.cpp: the build's own small packer, `pack-library OUT BEAM...`. It packs modules and nothing else.
// Being apart from `clause`, it lets the VM build without the tools.
#include <cstdio>
#include <list>

#include "bytecode/archive_writer.h"
#include "bytecode/module_image.h"
#include "ports/mapped_file.h"

namespace {

bool write_file(const char* path, const std::vector<uint8_t>& bytes) {
  std::FILE* file = std::fopen(path, "wb");
  if (file == nullptr) return false;
  const bool written = std::fwrite(bytes.data(), 1, bytes.size(), file) == bytes.size();
  return std::fclose(file) == 0 && written;
}

}  // namespace

int main(int argc, char** argv) {
  namespace bytecode = clause::bytecode;
  if (argc < 2) {
    std::fputs("usage: pack-library OUT BEAM...\n", stderr);
    return 2;
  }
  bytecode::ArchiveWriter writer;
  std::list<std::vector<uint8_t>> images;
  for (int i = 2; i < argc; ++i) {
    try {
      const auto& image = images.emplace_back(bytecode::lower_beam(clause::ports::MappedFile(argv[i]).bytes()));
      writer.add_module(bytecode::ModuleImage(image).atoms[0], image);
    } catch (const std::exception& error) {
      std::fprintf(stderr, "%s: %s\n", argv[i], error.what());
      return 1;
    }
  }
  if (write_file(argv[1], writer.finish())) return 0;
  std::perror(argv[1]);
  return 1;
}
