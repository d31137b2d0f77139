// ports/windows/file_calls.cpp: open files on Windows.
//
// Threads: any.
#include "ports/file_calls.h"

#include "ports/mapping_guard.h"
#include "ports/windows/calls.h"

namespace clause::ports {

void guard_mapping(GuardedMapping /*mapping*/) {}
void copy_mappings_for_writers() {}

namespace system {
namespace {

using windows::error_of;
using windows::handle_of;

DWORD access_for(const OpenModes& modes) {
  const DWORD reading = modes.read || !modes.write ? FILE_GENERIC_READ : FILE_READ_ATTRIBUTES;
  if (!modes.write) return reading;
  // Without the right to write just anywhere, every write goes to the end.
  return reading | (modes.append ? FILE_GENERIC_WRITE & ~FILE_WRITE_DATA : FILE_GENERIC_WRITE);
}

DWORD disposition_for(const OpenModes& modes) {
  if (!modes.write || modes.directory) return OPEN_EXISTING;
  if (modes.exclusive) return CREATE_NEW;
  return modes.read || modes.append ? OPEN_ALWAYS : CREATE_ALWAYS;
}

// Windows counts from 1601, in tenths of microseconds.
int64_t since_1970(LARGE_INTEGER time) { return time.QuadPart - 116'444'736'000'000'000; }

int64_t seconds_of(LARGE_INTEGER time) { return time.QuadPart / 10'000'000 - 11'644'473'600; }

int64_t nanoseconds_of(LARGE_INTEGER time) {
  return static_cast<int64_t>(static_cast<uint64_t>(since_1970(time)) * 100);
}

// Pipes have no identity. Two handles that are copies of each other get the same one, as after 2>&1.
FileInfo status_of_stream(HANDLE handle, DWORD kind) {
  using Compare = BOOL(WINAPI*)(HANDLE, HANDLE);
  static const auto kAreSame = reinterpret_cast<Compare>(
      reinterpret_cast<void*>(GetProcAddress(GetModuleHandleW(L"kernelbase"), "CompareObjectHandles")));
  const HANDLE output = GetStdHandle(STD_OUTPUT_HANDLE);
  DWORD mode = 0;
  const bool are_consoles = kind == FILE_TYPE_CHAR && GetConsoleMode(handle, &mode) && GetConsoleMode(output, &mode);
  const bool is_output = are_consoles || (kAreSame != nullptr && kAreSame(handle, output));
  return {.type = kind == FILE_TYPE_CHAR ? FileType::device : FileType::other,
          .readable = true,
          .writable = true,
          .mode = kAllMayRead | kAllMayWrite,
          .links = 1,
          .device = UINT32_MAX,
          .inode = reinterpret_cast<uintptr_t>(is_output ? output : handle)};
}

}  // namespace

int open_file(const std::string& path, const OpenModes& modes, UniqueDescriptor& descriptor) {
  const std::wstring name = windows::native_path(path);
  const DWORD flags = (modes.directory ? FILE_FLAG_BACKUP_SEMANTICS : 0) | (modes.sync ? FILE_FLAG_WRITE_THROUGH : 0);
  int error = windows::open_handle(name, access_for(modes), disposition_for(modes), flags, descriptor);
  if (error == 0 && !modes.directory) return 0;
  if (error != 0 && error != EACCES && error != EEXIST) return error;
  const DWORD attributes = GetFileAttributesW(name.c_str());
  if (attributes == INVALID_FILE_ATTRIBUTES) return error;
  const bool is_directory = (attributes & FILE_ATTRIBUTE_DIRECTORY) != 0;
  if (error == 0) return is_directory ? 0 : ENOTDIR;
  if (is_directory) return modes.exclusive ? EEXIST : EISDIR;
  // A hidden file cannot be replaced, but it can be emptied.
  if (disposition_for(modes) == CREATE_ALWAYS)
    error = windows::open_handle(name, access_for(modes), TRUNCATE_EXISTING, flags, descriptor);
  return error;
}

int open_nameless_file(UniqueDescriptor& descriptor) {
  const std::wstring folder = windows::text_from([](wchar_t* out, DWORD size) { return GetTempPathW(size, out); });
  return windows::open_handle(folder + windows::wide("clause-" + random_name()), GENERIC_READ | GENERIC_WRITE,
                              CREATE_NEW, FILE_ATTRIBUTE_TEMPORARY | FILE_FLAG_DELETE_ON_CLOSE, descriptor);
}

std::FILE* create_stream(const std::string& path) { return _wfopen(windows::native_path(path).c_str(), L"wbN"); }

int read_status(int descriptor, FileInfo& info) {
  const HANDLE handle = handle_of(descriptor);
  const DWORD kind = GetFileType(handle);
  if (kind == FILE_TYPE_UNKNOWN) return EBADF;
  if (kind != FILE_TYPE_DISK) {
    info = status_of_stream(handle, kind);
    return 0;
  }
  BY_HANDLE_FILE_INFORMATION file{};
  FILE_BASIC_INFO times{};
  const auto ask = [&] {
    return GetFileInformationByHandle(handle, &file) &&
           GetFileInformationByHandleEx(handle, FileBasicInfo, &times, sizeof times);
  };
  if (const int error = error_of(ask)) return error;
  const bool is_directory = (file.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY) != 0;
  const bool is_writable = is_directory || (file.dwFileAttributes & FILE_ATTRIBUTE_READONLY) == 0;
  info = {.size = uint64_t{file.nFileSizeHigh} << 32 | file.nFileSizeLow,
          .type = is_directory ? FileType::directory : FileType::regular,
          .readable = true,
          .writable = is_writable,
          .accessed = seconds_of(times.LastAccessTime),
          .modified = seconds_of(times.LastWriteTime),
          .changed = seconds_of(times.CreationTime),  // as OTP's manual says
          .mode = (is_directory ? kDirectoryMode | kAllMayExecute : kRegularMode) | kAllMayRead |
                  (is_writable ? kAllMayWrite : 0),
          .links = file.nNumberOfLinks,
          .device = file.dwVolumeSerialNumber,
          .inode = uint64_t{file.nFileIndexHigh} << 32 | file.nFileIndexLow,
          .exactly_modified = nanoseconds_of(times.LastWriteTime),
          .exactly_changed = nanoseconds_of(times.ChangeTime)};
  return 0;
}

int seek_file(int descriptor, Origin origin, int64_t offset, int64_t& position) {
  constexpr DWORD kMethods[] = {FILE_BEGIN, FILE_CURRENT, FILE_END};
  const HANDLE handle = handle_of(descriptor);
  if (GetFileType(handle) == FILE_TYPE_PIPE) return ESPIPE;
  LARGE_INTEGER reached{};
  const int error = error_of(
      [&] { return SetFilePointerEx(handle, {.QuadPart = offset}, &reached, kMethods[static_cast<size_t>(origin)]); });
  position = reached.QuadPart;
  return error;
}

int truncate_file(int descriptor, int64_t size) {
  FILE_END_OF_FILE_INFO end{.EndOfFile = {.QuadPart = size}};
  const auto cut = [&](HANDLE file) {
    return error_of([&] { return SetFileInformationByHandle(file, FileEndOfFileInfo, &end, sizeof end); });
  };
  const int error = cut(handle_of(descriptor));
  if (error != EACCES) return error;
  // It was opened for appending.
  const UniqueDescriptor writer = windows::own(
      ReOpenFile(handle_of(descriptor), GENERIC_WRITE, FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, 0));
  return writer ? cut(handle_of(writer.get())) : error;
}

// One that was opened only for reading is refused, and has nothing to write.
int sync_file(int descriptor, bool /*data_only*/) {
  const int error = error_of([&] { return FlushFileBuffers(handle_of(descriptor)); });
  return error == EACCES ? 0 : error;
}

int map_file(int descriptor, size_t size, std::span<const uint8_t>& mapping) {
  const UniqueDescriptor section =
      windows::own(CreateFileMappingW(handle_of(descriptor), nullptr, PAGE_READONLY, 0, 0, nullptr));
  const void* start = section ? MapViewOfFile(handle_of(section.get()), FILE_MAP_READ, 0, 0, size) : nullptr;
  if (start == nullptr) return windows::last_error();
  mapping = {static_cast<const uint8_t*>(start), size};
  return 0;
}

void unmap_file(std::span<const uint8_t> mapping) { UnmapViewOfFile(mapping.data()); }

}  // namespace system
}  // namespace clause::ports
