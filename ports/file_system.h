// ports/file_system.h: operations on files by name.
//
// Threads: any. These block, and so belong on the blocking pool, unless they are given Patience::none.
// Each returns 0 or an errno, which is the one that OTP reports where that differs from the system's.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace clause::ports {

// With `none`, an operation does what it can without blocking, and returns kWouldBlock if that was not all.
enum class Patience : uint8_t { none, wait };
inline constexpr int kWouldBlock = -1;

enum class FileType : uint8_t { regular, directory, symlink, device, other };  // the last is a pipe or a socket

// Which file it is, by whatever name.
struct FileId {
  uint64_t device = 0;
  uint64_t inode = 0;

  bool operator==(const FileId&) const = default;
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
  int64_t exactly_modified = 0;  // In nanoseconds, as is the next.
  int64_t exactly_changed = 0;

  FileId id() const { return {device, inode}; }
};

// Bits of a mode, as POSIX numbers them.
inline constexpr uint32_t kRegularMode = 0100000, kDirectoryMode = 0040000;
inline constexpr uint32_t kAllMayRead = 0444, kAllMayWrite = 0222, kAllMayExecute = 0111;

enum class Links : uint8_t { follow, keep };
// What can be read and written is the owner's by read_status(), and the caller's by read_file_info().
int read_status(const std::string& path, Links links, FileInfo& info);
int read_file_info(const std::string& path, Links links, Patience patience, FileInfo& info);

bool may_execute(const std::string& path);

// One that no other user can change.
bool is_private_directory(const std::string& path);
int make_private_directory(const std::string& path);

// Whether names may start with a drive's letter, and have backslashes for slashes.
extern const bool kHasDrives;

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
