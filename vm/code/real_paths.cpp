// vm/code/real_paths.cpp: finds packed paths in a text, and keeps a file in memory for each.
#include "vm/code/real_paths.h"

#include <filesystem>
#include <map>
#include <mutex>

#include "ports/file_system.h"
#include "ports/memory_file.h"
#include "vm/code/library.h"

namespace clause {
namespace {

// What may follow a path in a command. A path may hold these too, so each is tried in turn.
constexpr std::string_view kPathEnds = " \t\n\"'`;|&<>),:";
constexpr size_t kLongestPath = 4096;

struct Copies {
  std::mutex mutex;
  std::map<std::string, ports::MemoryFile> files;
};

std::optional<bytecode::PackedFile> find_file(const std::string& path) {
  try {
    for (const bytecode::Archive* archive : program().archives()) {
      if (const auto file = archive->find_file(path)) return file;
    }
    return std::nullopt;
  } catch (const bytecode::FormatError&) {
    return std::nullopt;
  }
}

}  // namespace

std::optional<std::string> real_path_of(std::string path) {
  static auto* const copies = new Copies;
  respell_packed_path(path);
  if (!path.starts_with(kPackedRoot)) return std::nullopt;
  const std::string inner =
      std::filesystem::path(path).lexically_normal().lexically_relative(kPackedRoot).generic_string();
  const std::lock_guard lock(copies->mutex);
  if (const auto known = copies->files.find(inner); known != copies->files.end()) return known->second.path;
  const std::optional<bytecode::PackedFile> file = find_file(inner);
  ports::MemoryFile copy;
  if (!file || make_memory_file(inner.substr(inner.rfind('/') + 1), bytecode::as_text(file->contents), file->executable,
                                copy) != 0) {
    return std::nullopt;
  }
  return copies->files.emplace(inner, std::move(copy)).first->second.path;
}

std::string with_real_paths(std::string text) {
  constexpr std::string_view kName = kPackedRoot.substr(1);
  for (size_t name = text.find(kName, 1); name != std::string::npos; name = text.find(kName, name + 1)) {
    const bool has_drive = ports::kHasDrives && name >= 3 && text[name - 2] == ':';
    const size_t start = name - (has_drive ? 3 : 1);
    for (size_t end = name; end < text.size() && end - start < kLongestPath;) {
      end = std::min(text.find_first_of(kPathEnds, end + 1), text.size());
      if (const auto real = real_path_of(text.substr(start, end - start))) {
        text.replace(start, end - start, *real);
        break;
      }
    }
  }
  return text;
}

}  // namespace clause
