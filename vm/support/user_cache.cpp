// vm/support/user_cache.cpp: finds, checks, fills and prunes a cache folder.
#include "vm/support/user_cache.h"

#include <algorithm>
#include <system_error>

#include "ports/file_calls.h"
#include "ports/mapped_file.h"
#include "ports/this_program.h"

namespace clause {
namespace {

constexpr uint64_t kMostBytes = uint64_t{256} << 20;
constexpr size_t kEntriesPerVisit = 1000;

struct Entry {
  int64_t last_use;
  uint64_t size;
  std::string path;
};

}  // namespace

UserCache::UserCache(std::string_view name, size_t most_entries)
    : folder_(ports::system::user_cache_folder()), most_entries_(most_entries) {
  if (!folder_.empty()) folder_.append("/clause/").append(name);
}

// Entries are code, so whoever else could write one could run anything as this user.
bool UserCache::is_private() const { return ports::is_private_directory(folder_); }

std::optional<ports::MappedFile> UserCache::find(const std::string& key) const {
  if (!is_private()) return {};
  try {
    return ports::MappedFile(folder_ + '/' + key);
  } catch (const std::system_error&) {
    return {};
  }
}

std::string UserCache::file_of(const std::string& key) const { return is_private() ? folder_ + '/' + key : ""; }

void UserCache::make_folders() const {
  for (size_t end = 0; end != std::string::npos;) {
    end = folder_.find('/', end + 1);
    ports::make_private_directory(folder_.substr(0, end));
  }
}

void UserCache::store(const std::string& key, bytecode::Bytes contents) const {
  if (!is_private()) make_folders();
  if (!is_private()) return;
  const std::string temporary = folder_ + "/new-" + ports::random_name();
  if (ports::write_new_file(temporary, bytecode::as_text(contents)) != 0) return;
  if (ports::rename_file(temporary, folder_ + '/' + key) != 0) ports::delete_file(temporary);
  // Pruning visits every entry, so a large cache does it at only some of its stores.
  const size_t visits = most_entries_ / kEntriesPerVisit;
  if (visits <= 1 || std::hash<std::string>()(key) % (visits * visits) == 0) prune();
}

// Access times are kept to the day on most systems, which is enough, and spares a write at each use.
void UserCache::prune() const {
  std::vector<std::string> names;
  ports::list_directory(folder_, names);
  std::vector<Entry> entries;
  for (const std::string& name : names) {
    std::string path = folder_ + '/' + name;
    ports::FileInfo info;
    if (ports::read_status(path, ports::Links::keep, info) != 0 || info.type != ports::FileType::regular) continue;
    entries.push_back({std::max(info.accessed, info.modified), info.size, std::move(path)});
  }
  std::ranges::sort(entries, std::greater(), &Entry::last_use);
  uint64_t bytes = 0;
  size_t count = 0;
  for (const Entry& entry : entries) {
    bytes += entry.size;
    if (++count > most_entries_ || bytes > kMostBytes) ports::delete_file(entry.path);
  }
}

}  // namespace clause
