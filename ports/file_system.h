// ports/file_system.h: operations on files by name.
//
// Threads: any. These block, and so belong on the blocking pool, unless they are given Patience::none.
// Each returns 0 or an errno, which is the one that OTP reports where that differs from the system's.
#pragma once

#include <sys/stat.h>

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "ports/unique_descriptor.h"

namespace clause::ports {

// With `none`, an operation does what it can without blocking, and returns kWouldBlock if that was not all.
enum class Patience : uint8_t { none, wait };
inline constexpr int kWouldBlock = -1;

enum class FileType : uint8_t { regular, directory, symlink, device, other };

// Which file it is, by whatever name.
struct FileId {
  uint64_t device = 0;
  uint64_t inode = 0;
};

struct FileInfo {
  uint64_t size = 0;
  FileType type = FileType::regular;
  bool readable = false;
  bool writable = false;
  int64_t accessed = 0;  // Seconds since 1970, like the next two.
  int64_t modified = 0;
  int64_t changed = 0;
  uint32_t mode = 0;
  uint64_t links = 0;
  uint64_t device = 0;
  uint64_t special_device = 0;
  uint64_t inode = 0;
  uint32_t user = 0;
  uint32_t group = 0;
};

FileInfo file_info_from(const struct stat& status);

enum class Links : uint8_t { follow, keep };
int read_file_info(const std::string& path, Links links, Patience patience, FileInfo& info);

// Opens a regular file for reading, if that needs only what the kernel has cached of a local disk.
int open_cached(const std::string& path, UniqueDescriptor& descriptor);

struct FileChanges {
  std::optional<uint32_t> user;
  std::optional<uint32_t> group;
  std::optional<uint32_t> mode;
  int64_t accessed = 0;
  int64_t modified = 0;
};
int change_file_info(const std::string& path, const FileChanges& changes);

int list_directory(const std::string& path, std::vector<std::string>& names);
int read_link(const std::string& path, std::string& target);
int working_directory(std::string& path);

int set_working_directory(const std::string& path);
int delete_file(const std::string& path);
int make_directory(const std::string& path);
int delete_directory(const std::string& path);
int rename_file(const std::string& path, const std::string& new_path);
int make_link(const std::string& path, const std::string& new_path);
int make_symlink(const std::string& target, const std::string& new_path);

}  // namespace clause::ports
