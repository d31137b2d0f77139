// ports/portable/memory_file.cpp: for systems on which a program or a library must be a file with a name.
//
// Threads: any; one mutex guards the folder.
#include "ports/memory_file.h"

#include <cstdlib>
#include <filesystem>
#include <mutex>

#include "ports/file_calls.h"
#include "ports/this_program.h"

namespace clause::ports {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kPrefix = "clause-files-";

struct Folder {
  std::mutex mutex;
  std::string path;  // Empty until it is needed.
  size_t files = 0;
};

// Never destroyed: any thread may end the program.
Folder& own_folder() {
  static auto& folder = *new Folder;
  return folder;
}

// A program that is killed leaves its folder behind, and Windows does not delete a library that is loaded.
void remove_abandoned_folders(const fs::path& parent) {
  std::error_code error;
  for (fs::directory_iterator entry(parent, error), end; !error && entry != end; entry.increment(error)) {
    const std::string name = entry->path().filename().string();
    if (!name.starts_with(kPrefix) || !is_private_directory(entry->path().string())) continue;
    std::error_code ignored;
    if (!system::has_process(std::atoll(name.c_str() + kPrefix.size()))) fs::remove_all(entry->path(), ignored);
  }
}

int create(Folder& folder) {
  std::error_code error;
  const fs::path parent = fs::temp_directory_path(error);
  if (error) return ENOENT;
  remove_abandoned_folders(parent);
  const std::string name = std::string(kPrefix) + std::to_string(system::process_id()) + '-' + random_name();
  const std::string path = fs::absolute(parent / name, error).string();
  const int failure = make_private_directory(path);
  if (failure == 0) folder.path = path;
  return failure;
}

}  // namespace

// Files lie side by side, so that a library finds those that it needs, unless two have one name.
int make_memory_file(const std::string& name, std::string_view contents, bool executable, MemoryFile& file) {
  Folder& folder = own_folder();
  const std::lock_guard lock(folder.mutex);
  if (const int error = folder.path.empty() ? create(folder) : 0) return error;
  fs::path path = fs::path(folder.path) / name;
  if (std::error_code ignored; fs::exists(path, ignored)) {
    path = fs::path(folder.path) / std::to_string(++folder.files) / name;
    if (const int error = make_private_directory(path.parent_path().string())) return error;
  }
  file.path = path.string();
  if (const int error = write_new_file(file.path, contents)) return error;
  std::error_code error;
  if (executable) fs::permissions(path, fs::perms::owner_all, error);
  return error ? EACCES : 0;
}

void remove_memory_files() {
  Folder& folder = own_folder();
  const std::lock_guard lock(folder.mutex);
  std::error_code ignored;
  if (!folder.path.empty()) fs::remove_all(std::exchange(folder.path, {}), ignored);
}

}  // namespace clause::ports
