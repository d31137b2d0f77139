// vm/files/packed_tree.cpp: finding paths in the program's archive.
//
// Threads: any.
#include "vm/files/packed_tree.h"

#include <sys/stat.h>

#include <algorithm>
#include <cerrno>

#include "vm/code/library.h"

namespace clause {
namespace {

constexpr std::string_view kBeamSuffix = ".beam";

std::string folder_of_module(std::string_view module) {
  const auto application = program().home_of(module).application_of(module);
  return application ? std::string(application->folder) + "/ebin" : "";
}

std::optional<bytecode::PackedFile> find_file(std::string_view path) {
  if (const auto file = program().archive->find_file(path)) return file;
  if (!path.ends_with(kBeamSuffix)) return std::nullopt;
  const size_t name_start = path.rfind('/') + 1;  // zero if there is no slash
  const std::string_view module = path.substr(name_start, path.size() - name_start - kBeamSuffix.size());
  const auto beam = program().home_of(module).find_beam(module);
  if (!beam || path.substr(0, std::max<size_t>(name_start, 1) - 1) != folder_of_module(module)) return std::nullopt;
  return bytecode::PackedFile{*beam, false};
}

// Gives EISDIR for a folder.
int look_up(const std::string& path, bytecode::PackedFile& file) {
  try {
    if (path.empty() || program().archive->is_folder(path)) return EISDIR;
    if (const auto found = find_file(path)) {
      file = *found;
      return 0;
    }
    for (size_t slash = path.find('/'); slash != std::string::npos; slash = path.find('/', slash + 1)) {
      if (find_file(std::string_view(path).substr(0, slash))) return ENOTDIR;
    }
    return ENOENT;
  } catch (const bytecode::FormatError&) {
    return EIO;
  }
}

}  // namespace

std::optional<std::string> packed_path(std::string_view path) {
  if (!path.starts_with(kPackedRoot)) return std::nullopt;
  path.remove_prefix(kPackedRoot.size());
  if (!path.empty() && path.front() != '/') return std::nullopt;
  std::string plain;
  while (!path.empty()) {
    const std::string_view part = path.substr(0, path.find('/'));
    path.remove_prefix(std::min(part.size() + 1, path.size()));
    if (part == "..") {
      if (plain.empty()) return std::nullopt;
      plain.resize(plain.rfind('/'));
    } else if (!part.empty() && part != ".") {
      plain.append("/").append(part);
    }
  }
  return plain.empty() ? plain : plain.substr(1);
}

int read_packed_file(const std::string& path, std::string_view& contents) {
  bytecode::PackedFile file{};
  if (const int error = look_up(path, file)) return error;
  contents = {reinterpret_cast<const char*>(file.contents.data()), file.contents.size()};
  return 0;
}

int read_packed_info(const std::string& path, ports::FileInfo& info) {
  bytecode::PackedFile file{};
  const int error = look_up(path, file);
  if (error != 0 && error != EISDIR) return error;
  const bool is_folder = error == EISDIR;
  const uint32_t searchable = is_folder || file.executable ? S_IXUSR | S_IXGRP | S_IXOTH : 0;
  info = {.size = file.contents.size(),
          .type = is_folder ? ports::FileType::directory : ports::FileType::regular,
          .readable = true,
          .mode = (is_folder ? S_IFDIR : S_IFREG) | S_IRUSR | S_IRGRP | S_IROTH | searchable,
          .links = 1};
  return 0;
}

int list_packed_folder(const std::string& path, std::vector<std::string>& names) {
  bytecode::PackedFile file{};
  if (const int error = look_up(path, file); error != EISDIR) return error == 0 ? ENOTDIR : error;
  try {
    for (const std::string_view name : program().archive->list_folder(path)) names.emplace_back(name);
    if (!path.empty() && !path.ends_with("/ebin")) return 0;
    for (const std::string_view module : program().archive->names(bytecode::Section::beams)) {
      if (folder_of_module(module) == path) names.push_back(std::string(module).append(kBeamSuffix));
    }
    return 0;
  } catch (const bytecode::FormatError&) {
    return EIO;
  }
}

}  // namespace clause
