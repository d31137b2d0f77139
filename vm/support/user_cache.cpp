// vm/support/user_cache.cpp: finds, checks, fills and prunes a cache folder.
#include "vm/support/user_cache.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <system_error>

#include "ports/unique_descriptor.h"
#include "vm/support/descriptors.h"

namespace clause {
namespace {

constexpr off_t kMostBytes = off_t{256} << 20;
constexpr size_t kEntriesPerVisit = 1000;

struct Entry {
  time_t last_use;
  off_t size;
  std::string name;
};

}  // namespace

UserCache::UserCache(std::string_view name, size_t most_entries) : most_entries_(most_entries) {
  const char* cache = std::getenv("XDG_CACHE_HOME");
  const char* home = std::getenv("HOME");
  if (cache != nullptr && cache[0] == '/') {
    folder_.append(cache).append("/clause/").append(name);
  } else if (home != nullptr && home[0] == '/') {
    folder_.append(home).append("/.cache/clause/").append(name);
  }
}

// Entries are code, so whoever else could write one could run anything as this user.
bool UserCache::is_private() const {
  struct stat status{};
  return lstat(folder_.c_str(), &status) == 0 && S_ISDIR(status.st_mode) && status.st_uid == geteuid() &&
         (status.st_mode & (S_IRWXG | S_IRWXO)) == 0;
}

std::optional<bytecode::MappedFile> UserCache::find(const std::string& key) const {
  if (!is_private()) return {};
  try {
    return bytecode::MappedFile(folder_ + '/' + key);
  } catch (const std::system_error&) {
    return {};
  }
}

std::string UserCache::file_of(const std::string& key) const { return is_private() ? folder_ + '/' + key : ""; }

void UserCache::make_folders() const {
  for (size_t end = 0; end != std::string::npos;) {
    end = folder_.find('/', end + 1);
    mkdir(folder_.substr(0, end).c_str(), S_IRWXU);
  }
}

void UserCache::store(const std::string& key, bytecode::Bytes contents) const {
  if (!is_private()) make_folders();
  if (!is_private()) return;
  std::string temporary = folder_ + "/new-XXXXXX";
  const ports::UniqueDescriptor file(mkostemp(temporary.data(), O_CLOEXEC));
  if (!file) return;
  if (!write_fully(file.get(), contents) || std::rename(temporary.c_str(), (folder_ + '/' + key).c_str()) != 0) {
    unlink(temporary.c_str());
  }
  // Pruning visits every entry, so a large cache does it at only some of its stores.
  const size_t visits = most_entries_ / kEntriesPerVisit;
  if (visits <= 1 || std::hash<std::string>()(key) % (visits * visits) == 0) prune();
}

// Access times are kept to the day on most systems, which is enough, and spares a write at each use.
void UserCache::prune() const {
  DIR* folder = opendir(folder_.c_str());
  if (folder == nullptr) return;
  std::vector<Entry> entries;
  while (const dirent* file = readdir(folder)) {
    struct stat status{};
    if (fstatat(dirfd(folder), file->d_name, &status, AT_SYMLINK_NOFOLLOW) != 0 || !S_ISREG(status.st_mode)) continue;
    entries.push_back({std::max(status.st_atime, status.st_mtime), status.st_size, file->d_name});
  }
  std::sort(entries.begin(), entries.end(), [](const Entry& a, const Entry& b) { return a.last_use > b.last_use; });
  off_t bytes = 0;
  size_t count = 0;
  for (const Entry& entry : entries) {
    bytes += entry.size;
    if (++count > most_entries_ || bytes > kMostBytes) unlinkat(dirfd(folder), entry.name.c_str(), 0);
  }
  closedir(folder);
}

}  // namespace clause
