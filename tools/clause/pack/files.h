// tools/clause/pack/files.h: the packer's dealings with the file system. Failures throw std::runtime_error.
#pragma once

#include <filesystem>
#include <list>
#include <optional>
#include <string>
#include <vector>

#include "bytecode/mapped_file.h"

namespace clause::pack {

namespace fs = std::filesystem;
using bytecode::Bytes;

// Owns the bytes that everything else in the packer only points to.
class Storage {
public:
  Bytes read(const fs::path& path);
  Bytes keep(bytecode::MappedFile file) { return files_.emplace_back(std::move(file)).bytes(); }
  Bytes keep(std::vector<uint8_t> bytes) { return buffers_.emplace_back(std::move(bytes)); }

private:
  std::list<bytecode::MappedFile> files_;
  std::list<std::vector<uint8_t>> buffers_;
};

// Removed, with everything in it, at the end of its scope.
class TemporaryFolder {
public:
  TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder();

  const fs::path& path() const { return path_; }

private:
  fs::path path_;
};

// Both are sorted, and empty if there is no such folder. The second follows links and lists only regular files.
std::vector<fs::path> children_of(const fs::path& folder);
std::vector<fs::path> files_under(const fs::path& folder);

bool is_executable(const fs::path& path);
// With links resolved.
std::optional<fs::path> find_on_path(std::string_view program);
std::vector<fs::path> folders_in_variable(const char* name);
fs::path own_executable();

// Readers see the old file or the new one, never a part; a program that has the old one mapped is not disturbed.
void replace_file(const fs::path& path, std::initializer_list<Bytes> parts, bool executable = false);

void warn(const std::string& message);

}  // namespace clause::pack
