// vm/code/code_files.cpp: splits a path at its archive, and keeps each archive open until its file changes.
#include "vm/code/code_files.h"

#include <algorithm>
#include <array>
#include <filesystem>
#include <map>
#include <memory>
#include <mutex>

#include "bytecode/zip_file.h"
#include "ports/descriptors.h"
#include "ports/file_calls.h"
#include "vm/code/boot_server.h"

namespace clause {
namespace {

constexpr std::string_view kArchiveSuffix = ".ez";

using ports::FileType;
using FileIdentity = std::array<uint64_t, 3>;

struct OpenArchive {
  OpenArchive(std::vector<uint8_t> contents, std::optional<FileIdentity> read_from)
      : bytes(std::move(contents)), zip(bytes), identity(read_from) {}

  const std::vector<uint8_t> bytes;
  const bytecode::ZipFile zip;
  const std::optional<FileIdentity> identity;  // nothing for a mounted archive, which never goes stale
};

struct Archives {
  std::mutex mutex;
  std::map<std::string, std::shared_ptr<const OpenArchive>> by_path;
};

Archives& archives() {
  static auto* const instance = new Archives;
  return *instance;
}

std::optional<std::vector<uint8_t>> read_from_disk(const std::string& path) {
  if (has_boot_server()) return read_remote_file(path);
  ports::UniqueDescriptor file;
  ports::FileInfo info;
  if (ports::system::open_file(path, {.read = true, .never_waits = true}, file) != 0) return std::nullopt;
  if (ports::system::read_status(file.get(), info) != 0 || info.type != FileType::regular) return std::nullopt;
  std::vector<uint8_t> bytes(info.size);
  for (size_t size = 0; size < bytes.size();) {
    const std::span rest(reinterpret_cast<char*>(bytes.data()) + size, bytes.size() - size);
    const int64_t count = ports::system::read_once(file.get(), rest);
    if (count < 0) return std::nullopt;
    if (count == 0) bytes.resize(size);
    size += static_cast<size_t>(count);
  }
  return bytes;
}

// With the lock held. Null if the file is no sound archive.
std::shared_ptr<const OpenArchive> open_archive(const std::string& path) {
  ports::FileInfo info;
  if (ports::read_status(path, ports::Links::follow, info) != 0 || info.type != FileType::regular) return nullptr;
  const FileIdentity identity{info.inode, info.size, static_cast<uint64_t>(info.exactly_modified)};
  const auto known = archives().by_path.find(path);
  if (known != archives().by_path.end() && known->second->identity == identity) return known->second;
  try {
    auto archive = std::make_shared<OpenArchive>(read_from_disk(path).value_or(std::vector<uint8_t>()), identity);
    return archives().by_path[path] = std::move(archive);
  } catch (const bytecode::FormatError&) {
    return nullptr;
  }
}

struct Place {
  const bytecode::ZipFile::Entry* file() const {
    const auto found = archive->zip.entries().find(inner);
    return found != archive->zip.entries().end() ? &found->second : nullptr;
  }

  std::optional<std::vector<std::string>> list() const {
    const std::string prefix = inner.empty() ? "" : inner + '/';
    const bytecode::ZipFile::Entries& entries = archive->zip.entries();
    auto entry = entries.lower_bound(prefix);
    if (entry == entries.end() || !entry->first.starts_with(prefix)) return std::nullopt;
    std::vector<std::string> names;
    for (; entry != entries.end() && entry->first.starts_with(prefix); ++entry) {
      const std::string rest = entry->first.substr(prefix.size());
      if (!rest.empty() && rest != ".") names.push_back(rest.substr(0, rest.find('/')));
    }
    std::ranges::sort(names);
    names.erase(std::unique(names.begin(), names.end()), names.end());
    return names;
  }

  std::shared_ptr<const OpenArchive> archive;  // null for a place on a disk
  std::string inner;
};

std::string inner_path(std::string_view rest) {
  std::string inner;
  while (!rest.empty()) {
    const std::string_view part = rest.substr(0, rest.find('/'));
    rest.remove_prefix(std::min(part.size() + 1, rest.size()));
    if (part == "..") {
      inner.resize(inner.empty() ? 0 : inner.rfind('/'));
    } else if (!part.empty() && part != ".") {
      inner.append("/").append(part);
    }
  }
  return inner.empty() ? inner : inner.substr(1);
}

Place place_of(const std::string& path) {
  const auto ends_a_part = [&](size_t end) { return end == path.size() || path[end] == '/'; };
  const std::lock_guard lock(archives().mutex);
  for (const auto& [start, archive] : archives().by_path) {
    if (archive->identity || !path.starts_with(start) || !ends_a_part(start.size())) continue;
    return {archive, inner_path(std::string_view(path).substr(start.size()))};
  }
  if (has_boot_server()) return {};
  for (size_t end = path.find(kArchiveSuffix); end != std::string::npos; end = path.find(kArchiveSuffix, end)) {
    end += kArchiveSuffix.size();
    if (!ends_a_part(end)) continue;
    if (auto archive = open_archive(path.substr(0, end))) {
      return {std::move(archive), inner_path(std::string_view(path).substr(end))};
    }
  }
  return {};
}

bool has_type(const std::string& path, FileType type) {
  if (has_boot_server()) return has_remote_type(path, type == FileType::regular ? "regular"_atom : "directory"_atom);
  ports::FileInfo info;
  return ports::read_status(path, ports::Links::follow, info) == 0 && info.type == type;
}

std::optional<std::vector<std::string>> list_on_disk(const std::string& path) {
  if (has_boot_server()) return list_remote_folder(path);
  std::vector<std::string> names;
  if (ports::list_directory(path, names) != 0) return std::nullopt;
  return names;
}

}  // namespace

std::optional<std::vector<uint8_t>> read_code_file(const std::string& path) {
  const Place place = place_of(path);
  if (place.archive == nullptr) return read_from_disk(path);
  try {
    if (const auto* entry = place.file()) return place.archive->zip.read(*entry);
    return std::nullopt;
  } catch (const bytecode::FormatError&) {
    return std::nullopt;
  }
}

bool is_code_file(const std::string& path) {
  const Place place = place_of(path);
  return place.archive != nullptr ? place.file() != nullptr : has_type(path, FileType::regular);
}

bool is_code_folder(const std::string& path) {
  const Place place = place_of(path);
  return place.archive != nullptr ? place.list().has_value() : has_type(path, FileType::directory);
}

std::optional<std::vector<std::string>> list_code_folder(const std::string& path) {
  if (const Place place = place_of(path); place.archive != nullptr) return place.list();
  std::optional<std::vector<std::string>> names = list_on_disk(path);
  if (names) std::ranges::sort(*names);
  return names;
}

std::string absolute_name(const std::string& path) {
  if (path.starts_with('/')) return path;
  std::error_code no_folder;
  return (std::filesystem::current_path(no_folder) / path.substr(path.starts_with("./") ? 2 : 0)).generic_string();
}

void mount_archive(const std::string& path, std::vector<uint8_t> zip) {
  auto archive = std::make_shared<OpenArchive>(std::move(zip), std::nullopt);
  const std::lock_guard lock(archives().mutex);
  archives().by_path[path] = std::move(archive);
}

void unmount_archives() {
  const std::lock_guard lock(archives().mutex);
  archives().by_path.clear();
}

}  // namespace clause
