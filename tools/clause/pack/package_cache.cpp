// tools/clause/pack/package_cache.cpp: names, checks, writes and prunes the cache's entries.
#include "tools/clause/pack/package_cache.h"

#include <sys/stat.h>

#include <algorithm>
#include <cstdlib>

#include "bytecode/archive_layout.h"

namespace clause::pack {

namespace {

constexpr uintmax_t kCacheLimit = uintmax_t{256} << 20;
constexpr std::string_view kFingerprint = "fingerprint";

std::optional<fs::path> cache_folder() {
  const char* cache = std::getenv("XDG_CACHE_HOME");
  const char* home = std::getenv("HOME");
  if (cache != nullptr && cache[0] == '/') return fs::path(cache) / "clause/lowered";
  if (home != nullptr && home[0] == '/') return fs::path(home) / ".cache/clause/lowered";
  return {};
}

std::string digest(const std::string& text) {
  return std::to_string(bytecode::layout::checksum(bytecode::as_bytes(text)));
}

// The time of the last status change counts too, since installers set modification times as they please.
std::string fingerprint(std::vector<fs::path> files) {
  files.push_back(own_executable());
  std::string text;
  for (const fs::path& path : files) {
    struct stat status{};
    stat(path.c_str(), &status);
    text += path.native();
    for (const int64_t number : {status.st_size, status.st_mtime, status.st_ctime, status.st_ctim.tv_nsec}) {
      text.append(" ").append(std::to_string(number));
    }
  }
  return digest(text);
}

std::optional<Package> read_entry(const fs::path& entry, const std::string& expected, Storage& storage) {
  try {
    const bytecode::Archive archive(storage.read(entry));
    const auto applications = archive.applications();
    if (archive.property(kFingerprint) != expected || applications.size() != 1) return {};
    Package package = read_package(archive, applications[0]);
    package.otp_release = std::atoi(std::string(archive.otp_release()).c_str());
    return package;
  } catch (const std::runtime_error&) {
    return {};
  }
}

void remove_oldest_entries(const fs::path& folder) {
  std::vector<std::pair<fs::file_time_type, fs::path>> entries;
  for (const fs::path& path : children_of(folder)) entries.emplace_back(fs::last_write_time(path), path);
  std::sort(entries.rbegin(), entries.rend());
  uintmax_t total = 0;
  for (const auto& [time, path] : entries) {
    total += fs::file_size(path);
    if (total > kCacheLimit) fs::remove(path);
  }
}

bool write_entry(const fs::path& entry, const std::string& fingerprint, const Package& package) {
  try {
    const std::string release = std::to_string(package.otp_release);
    bytecode::ArchiveWriter writer;
    writer.set_property(kFingerprint, fingerprint);
    writer.set_property("otp_release", release);
    package.write_to(writer, false);
    if (fs::create_directories(entry.parent_path())) fs::permissions(entry.parent_path(), fs::perms::owner_all);
    replace_file(entry, {writer.finish()});
    remove_oldest_entries(entry.parent_path());
    return true;
  } catch (const std::runtime_error&) {
    return false;
  }
}

}  // namespace

Package read_package_through_cache(const fs::path& ebin, Storage& storage) {
  const auto folder = cache_folder();
  if (!folder) return read_package(ebin, storage);
  const fs::path entry = *folder / (digest(own_executable().native() + fs::absolute(ebin).native()) + ".cbc");
  const std::string expected = fingerprint(files_of_package(ebin));
  if (auto cached = read_entry(entry, expected, storage)) return std::move(*cached);
  Package package = read_package(ebin, storage);
  write_entry(entry, expected, package);
  return package;
}

}  // namespace clause::pack
