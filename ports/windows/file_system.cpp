// ports/windows/file_system.cpp: operations on files by name, on Windows. Names come back with forward slashes and a
// small letter for the drive, as in OTP.
//
// Threads: any.
#include "ports/file_system.h"

#include <algorithm>
#include <filesystem>

#include "ports/file_calls.h"
#include "ports/windows/calls.h"

namespace clause::ports {
namespace {

using windows::error_of;
using windows::handle_of;
using windows::native_path;

bool is_directory(const std::wstring& path) {
  const DWORD attributes = GetFileAttributesW(path.c_str());
  return attributes != INVALID_FILE_ATTRIBUTES && (attributes & FILE_ATTRIBUTE_DIRECTORY) != 0;
}

bool is_file(const std::wstring& path) { return (GetFileAttributesW(path.c_str()) & FILE_ATTRIBUTE_DIRECTORY) == 0; }

int open_entry(const std::string& path, Links links, DWORD access, UniqueDescriptor& entry) {
  const DWORD flags = FILE_FLAG_BACKUP_SEMANTICS | (links == Links::keep ? FILE_FLAG_OPEN_REPARSE_POINT : 0);
  return windows::open_handle(native_path(path), access, OPEN_EXISTING, flags, entry);
}

// A symbolic link or a junction. Other reparse points, such as a file that is kept in a cloud, are what they seem.
bool is_link(const UniqueDescriptor& entry) {
  FILE_ATTRIBUTE_TAG_INFO tag{};
  return GetFileInformationByHandleEx(handle_of(entry.get()), FileAttributeTagInfo, &tag, sizeof tag) &&
         (tag.FileAttributes & FILE_ATTRIBUTE_REPARSE_POINT) != 0 && IsReparseTagNameSurrogate(tag.ReparseTag);
}

bool has_program_suffix(const std::string& path) {
  const std::wstring suffix = std::filesystem::path(windows::wide(path)).extension();
  return std::ranges::any_of(std::array{L".exe", L".com", L".cmd", L".bat"},
                             [&](const wchar_t* known) { return _wcsicmp(suffix.c_str(), known) == 0; });
}

std::string erlang_path(std::wstring_view native) {
  std::string path = windows::narrow(native);
  std::ranges::replace(path, '\\', '/');
  if (path.starts_with("//?/UNC/")) path.erase(1, 6);
  if (path.starts_with("//?/")) path.erase(0, 4);
  if (path.size() > 1 && path[1] == ':') path[0] = static_cast<char>(std::tolower(path[0]));
  return path;
}

FILETIME file_time(int64_t seconds) {
  const auto ticks = static_cast<uint64_t>(seconds + 11'644'473'600) * 10'000'000;
  return {static_cast<DWORD>(ticks), static_cast<DWORD>(ticks >> 32)};
}

int set_read_only(const std::wstring& path, bool is_read_only) {
  const DWORD attributes = GetFileAttributesW(path.c_str());
  if (attributes == INVALID_FILE_ATTRIBUTES) return windows::last_error();
  const DWORD wanted = is_read_only ? attributes | FILE_ATTRIBUTE_READONLY : attributes & ~FILE_ATTRIBUTE_READONLY;
  return wanted == attributes ? 0 : error_of([&] { return SetFileAttributesW(path.c_str(), wanted); });
}

}  // namespace

const bool kHasDrives = true;

int read_status(const std::string& path, Links links, FileInfo& info) {
  UniqueDescriptor entry;
  if (const int error = open_entry(path, links, FILE_READ_ATTRIBUTES, entry)) return error;
  if (const int error = system::read_status(entry.get(), info)) return error;
  if (info.type == FileType::regular && has_program_suffix(path)) info.mode |= kAllMayExecute;
  if (links == Links::keep && is_link(entry)) info.type = FileType::symlink;
  return 0;
}

int read_file_info(const std::string& path, Links links, Patience patience, FileInfo& info) {
  return patience == Patience::none ? kWouldBlock : read_status(path, links, info);
}

bool may_execute(const std::string& path) { return has_program_suffix(path) && is_file(native_path(path)); }

// The folders for a user's caches and temporary files are that user's own, and what is made there inherits that.
bool is_private_directory(const std::string& path) {
  FileInfo info;
  return read_status(path, Links::keep, info) == 0 && info.type == FileType::directory;
}

int make_private_directory(const std::string& path) { return make_directory(path); }

// Files have no owner's number here, and of the mode only whether the owner may write.
int change_file_info(const std::string& path, const FileChanges& changes) {
  const std::wstring name = native_path(path);
  UniqueDescriptor entry;
  if (const int error = open_entry(path, Links::follow, FILE_WRITE_ATTRIBUTES, entry)) return error;
  const FILETIME accessed = file_time(changes.accessed), modified = file_time(changes.modified);
  if (const int error = error_of([&] { return SetFileTime(handle_of(entry.get()), nullptr, &accessed, &modified); }))
    return error;
  return changes.mode && is_file(name) ? set_read_only(name, (*changes.mode & 0200) == 0) : 0;
}

int list_directory(const std::string& path, std::vector<std::string>& names) {
  if (path.empty()) return ENOENT;
  if (is_file(native_path(path))) return ENOTDIR;
  const std::wstring pattern = native_path(path + "/*");
  WIN32_FIND_DATAW entry{};
  HANDLE search = INVALID_HANDLE_VALUE;
  int error = error_of([&] {
    search = FindFirstFileExW(pattern.c_str(), FindExInfoBasic, &entry, FindExSearchNameMatch, nullptr,
                              FIND_FIRST_EX_LARGE_FETCH);
    return search != INVALID_HANDLE_VALUE;
  });
  // The root of a drive has no entry for itself, and so may have none at all.
  if (error != 0) return error == ENOENT && is_directory(native_path(path)) ? 0 : error;
  for (bool has_entry = true; has_entry && error == 0;) {
    const std::wstring_view name = entry.cFileName;
    if (name != L"." && name != L"..") names.push_back(windows::narrow(name));
    error =
        error_of([&] { return (has_entry = FindNextFileW(search, &entry)) || GetLastError() == ERROR_NO_MORE_FILES; });
  }
  FindClose(search);
  return error;
}

int read_link(const std::string& path, std::string& target) {
  UniqueDescriptor entry;
  if (const int error = open_entry(path, Links::keep, FILE_READ_ATTRIBUTES, entry)) return error;
  if (!is_link(entry)) return EINVAL;
  std::error_code failure;
  std::wstring text = std::filesystem::read_symlink(native_path(path), failure);
  // The library does not read junctions, for which the place that they lead to has to do.
  if (failure) {
    if (const int error = open_entry(path, Links::follow, FILE_READ_ATTRIBUTES, entry)) return error;
    text = windows::text_from(
        [&](wchar_t* out, DWORD size) { return GetFinalPathNameByHandleW(handle_of(entry.get()), out, size, 0); });
  }
  target = erlang_path(text.starts_with(LR"(\??\)") ? text.replace(1, 1, 1, L'\\') : text);
  return 0;
}

int working_directory(std::string& path) {
  path = erlang_path(windows::text_from([](wchar_t* out, DWORD size) { return GetCurrentDirectoryW(size, out); }));
  return path.empty() ? windows::last_error() : 0;
}

int set_working_directory(const std::string& path) {
  const std::wstring name = native_path(path);
  if (is_file(name)) return ENOTDIR;
  return name.empty() ? ENOENT : error_of([&] { return SetCurrentDirectoryW(name.c_str()); });
}

// As on other systems, a file can be deleted without the right to write to it, and a link whatever it leads to.
int delete_file(const std::string& path) {
  const std::wstring name = native_path(path);
  const auto remove = [&] { return error_of([&] { return DeleteFileW(name.c_str()); }); };
  const int error = remove();
  if (error != EACCES) return error;
  FileInfo info;
  if (read_status(path, Links::keep, info) != 0) return error;
  if (info.type == FileType::directory) return EPERM;
  if (is_directory(name)) return error_of([&] { return RemoveDirectoryW(name.c_str()); });
  if (info.writable || set_read_only(name, false) != 0) return error;
  if (remove() == 0) return 0;
  set_read_only(name, true);
  return error;
}

int make_directory(const std::string& path) {
  const std::wstring name = native_path(path);
  const int error = error_of([&] { return CreateDirectoryW(name.c_str(), nullptr); });
  return error == EACCES && is_directory(name) ? EEXIST : error;
}

int delete_directory(const std::string& path) {
  const std::wstring name = native_path(path);
  if (is_file(name)) return ENOTDIR;
  const int error = error_of([&] { return RemoveDirectoryW(name.c_str()); });
  // OTP calls an attempt on the working directory invalid.
  return error != 0 && name == native_path(".") ? EINVAL : error;
}

// Windows refuses every move onto or into a folder with one error, which is sorted here into those of other systems.
int rename_file(const std::string& path, const std::string& new_path) {
  const std::wstring from = native_path(path), to = native_path(new_path);
  const auto move = [&] {
    return error_of([&] { return MoveFileExW(from.c_str(), to.c_str(), MOVEFILE_REPLACE_EXISTING); });
  };
  if (!is_directory(from)) {
    const int error = move();
    return error == EACCES && is_directory(to) ? EISDIR : error;
  }
  if (is_file(to)) return ENOTDIR;
  if (to.starts_with(from + L'\\')) return EINVAL;
  const int error = move();
  if (error == 0 || !is_directory(to)) return error;
  if (const int failure = delete_directory(new_path)) return failure;
  const int failure = move();
  if (failure != 0) make_directory(new_path);
  return failure;
}

int make_link(const std::string& path, const std::string& new_path) {
  return error_of([&] { return CreateHardLinkW(native_path(new_path).c_str(), native_path(path).c_str(), nullptr); });
}

// It takes a privilege, or developer mode. Windows must be told whether the target is a folder.
int make_symlink(const std::string& target, const std::string& new_path) {
  const std::filesystem::path link = native_path(new_path),
                              text = std::filesystem::path(windows::wide(target)).make_preferred();
  const bool is_to_directory = is_directory((link.parent_path() / text).lexically_normal());
  const DWORD flags =
      SYMBOLIC_LINK_FLAG_ALLOW_UNPRIVILEGED_CREATE | (is_to_directory ? SYMBOLIC_LINK_FLAG_DIRECTORY : 0);
  if (const int error = error_of([&] { return CreateSymbolicLinkW(link.c_str(), text.c_str(), flags); })) return error;
  // Wine reports success without making one.
  FileInfo info;
  return read_status(new_path, Links::keep, info) == 0 && info.type == FileType::symlink ? 0 : ENOTSUP;
}

}  // namespace clause::ports
