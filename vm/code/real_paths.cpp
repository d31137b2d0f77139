// vm/code/real_paths.cpp: finds packed paths in a text, and keeps a file in memory for each.
#include "vm/code/real_paths.h"

#include <climits>
#include <filesystem>
#include <map>
#include <mutex>

#include "ports/memory_file.h"
#include "vm/code/library.h"

namespace clause {
namespace {

// What may follow a path in a command. A path may hold these too, so each is tried in turn.
constexpr std::string_view kPathEnds = " \t\n\"'`;|&<>),:";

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

std::optional<std::string> real_path_of(std::string_view path) {
  static auto* const copies = new Copies;
  if (!path.starts_with(kPackedRoot)) return std::nullopt;
  const std::filesystem::path inner = std::filesystem::path(path).lexically_normal().lexically_relative(kPackedRoot);
  const std::lock_guard lock(copies->mutex);
  if (const auto known = copies->files.find(inner); known != copies->files.end()) return known->second.path;
  const std::optional<bytecode::PackedFile> file = find_file(inner);
  ports::MemoryFile copy;
  if (!file || make_memory_file(inner.filename(), bytecode::as_text(file->contents), file->executable, copy) != 0) {
    return std::nullopt;
  }
  return copies->files.emplace(inner, std::move(copy)).first->second.path;
}

std::string with_real_paths(std::string text) {
  for (size_t start = text.find(kPackedRoot); start != std::string::npos; start = text.find(kPackedRoot, start + 1)) {
    for (size_t end = start; end < text.size() && end - start < PATH_MAX;) {
      end = std::min(text.find_first_of(kPathEnds, end + 1), text.size());
      if (const auto real = real_path_of(std::string_view(text).substr(start, end - start))) {
        text.replace(start, end - start, *real);
        break;
      }
    }
  }
  return text;
}

}  // namespace clause
