// ports/windows/calls.cpp: converts text, paths, handles and errors.
//
// Threads: any.
#include "ports/windows/calls.h"

#include <algorithm>
#include <bit>
#include <filesystem>

#include "ports/descriptors.h"
#include "ports/error_names.h"

namespace clause::ports {
namespace windows {
namespace {

constexpr size_t kLongestName = 255;
constexpr char32_t kReplacement = 0xfffd, kFirstPair = 0x10000, kHighSurrogate = 0xd800, kLowSurrogate = 0xdc00;

char32_t take_character(std::string_view& text) {
  const auto first = static_cast<uint8_t>(text.front());
  const auto size = static_cast<size_t>(std::countl_one(first));
  text.remove_prefix(1);
  if (size == 0) return first;
  if (size == 1 || size > 4 || text.size() < size - 1) return kReplacement;
  char32_t code = first & (0x7f >> size);
  for (const char byte : text.substr(0, size - 1)) {
    if ((byte & 0xc0) != 0x80) return kReplacement;
    code = code << 6 | (byte & 0x3f);
  }
  text.remove_prefix(size - 1);
  // A longer form than is needed could hide a quote or a slash from whoever checked the bytes.
  constexpr char32_t kLeast[] = {0, 0, 0x80, 0x800, kFirstPair};
  return code >= kLeast[size] && code <= 0x10ffff ? code : kReplacement;
}

struct Translation {
  DWORD code;
  int error;
};

constexpr Translation kErrors[] = {{ERROR_SUCCESS, 0},
                                   {ERROR_FILE_NOT_FOUND, ENOENT},
                                   {ERROR_PATH_NOT_FOUND, ENOENT},
                                   {ERROR_INVALID_NAME, ENOENT},
                                   {ERROR_INVALID_DRIVE, ENOENT},
                                   {ERROR_BAD_PATHNAME, ENOENT},
                                   {ERROR_BAD_NETPATH, ENOENT},
                                   {ERROR_BAD_NET_NAME, ENOENT},
                                   {ERROR_DELETE_PENDING, ENOENT},
                                   {ERROR_ACCESS_DENIED, EACCES},
                                   {ERROR_SHARING_VIOLATION, EACCES},
                                   {ERROR_LOCK_VIOLATION, EACCES},
                                   {ERROR_USER_MAPPED_FILE, EACCES},
                                   {ERROR_ELEVATION_REQUIRED, EACCES},
                                   {ERROR_PRIVILEGE_NOT_HELD, EPERM},
                                   {ERROR_WRITE_PROTECT, EROFS},
                                   {ERROR_FILE_EXISTS, EEXIST},
                                   {ERROR_ALREADY_EXISTS, EEXIST},
                                   {ERROR_DIR_NOT_EMPTY, EEXIST},
                                   {ERROR_DIRECTORY, ENOTDIR},
                                   {ERROR_NOT_SAME_DEVICE, EXDEV},
                                   {ERROR_DISK_FULL, ENOSPC},
                                   {ERROR_HANDLE_DISK_FULL, ENOSPC},
                                   {ERROR_FILE_TOO_LARGE, EFBIG},
                                   {ERROR_FILENAME_EXCED_RANGE, ENAMETOOLONG},
                                   {ERROR_CANT_RESOLVE_FILENAME, ELOOP},
                                   {ERROR_TOO_MANY_LINKS, EMLINK},
                                   {ERROR_TOO_MANY_OPEN_FILES, EMFILE},
                                   {ERROR_INVALID_HANDLE, EBADF},
                                   {ERROR_NOT_ENOUGH_MEMORY, ENOMEM},
                                   {ERROR_OUTOFMEMORY, ENOMEM},
                                   {ERROR_COMMITMENT_LIMIT, ENOMEM},
                                   {ERROR_INVALID_PARAMETER, EINVAL},
                                   {ERROR_INVALID_FUNCTION, EINVAL},
                                   {ERROR_NEGATIVE_SEEK, EINVAL},
                                   {ERROR_NOT_A_REPARSE_POINT, EINVAL},
                                   {ERROR_SEEK_ON_DEVICE, ESPIPE},
                                   {ERROR_NOT_SUPPORTED, ENOTSUP},
                                   {ERROR_CALL_NOT_IMPLEMENTED, ENOTSUP},
                                   {ERROR_BROKEN_PIPE, EPIPE},
                                   {ERROR_NO_DATA, EPIPE},
                                   {ERROR_PIPE_NOT_CONNECTED, EPIPE},
                                   {ERROR_BUSY, EBUSY},
                                   {ERROR_PIPE_BUSY, EBUSY},
                                   {ERROR_OPERATION_ABORTED, EINTR},
                                   {ERROR_BAD_EXE_FORMAT, ENOEXEC},
                                   {ERROR_EXE_MACHINE_TYPE_MISMATCH, ENOEXEC},
                                   {WSAEINTR, EINTR},
                                   {WSAEBADF, EBADF},
                                   {WSAEACCES, EACCES},
                                   {WSAEFAULT, EINVAL},
                                   {WSAEINVAL, EINVAL},
                                   {WSAEMFILE, EMFILE},
                                   {WSAEWOULDBLOCK, EAGAIN},
                                   {WSAEINPROGRESS, EINPROGRESS},
                                   {WSAEALREADY, EALREADY},
                                   {WSAENOTSOCK, ENOTSOCK},
                                   {WSAEDESTADDRREQ, EDESTADDRREQ},
                                   {WSAEMSGSIZE, EMSGSIZE},
                                   {WSAEPROTOTYPE, EPROTOTYPE},
                                   {WSAENOPROTOOPT, ENOPROTOOPT},
                                   {WSAEPROTONOSUPPORT, EPROTONOSUPPORT},
                                   {WSAESOCKTNOSUPPORT, EPROTONOSUPPORT},
                                   {WSAEOPNOTSUPP, ENOTSUP},
                                   {WSAEPFNOSUPPORT, EAFNOSUPPORT},
                                   {WSAEAFNOSUPPORT, EAFNOSUPPORT},
                                   {WSAEADDRINUSE, EADDRINUSE},
                                   {WSAEADDRNOTAVAIL, EADDRNOTAVAIL},
                                   {WSAENETDOWN, ENETDOWN},
                                   {WSAENETUNREACH, ENETUNREACH},
                                   {WSAENETRESET, ENETRESET},
                                   {WSAECONNABORTED, ECONNRESET},
                                   {WSAECONNRESET, ECONNRESET},
                                   {WSAENOBUFS, ENOBUFS},
                                   {WSAEISCONN, EISCONN},
                                   {WSAENOTCONN, ENOTCONN},
                                   {WSAESHUTDOWN, EPIPE},
                                   {WSAETIMEDOUT, ETIMEDOUT},
                                   {WSAECONNREFUSED, ECONNREFUSED},
                                   {WSAEHOSTDOWN, EHOSTUNREACH},
                                   {WSAEHOSTUNREACH, EHOSTUNREACH}};

// Windows has one error for all that can be wrong with the folders of a path.
int fault_in_path(std::filesystem::path path) {
  for (; path.has_relative_path(); path = path.parent_path()) {
    if (path.filename().native().size() > kLongestName) return ENAMETOOLONG;
    const DWORD attributes = GetFileAttributesW(path.parent_path().c_str());
    if (attributes != INVALID_FILE_ATTRIBUTES) return (attributes & FILE_ATTRIBUTE_DIRECTORY) != 0 ? ENOENT : ENOTDIR;
  }
  return ENOENT;
}

}  // namespace

std::wstring wide(std::string_view text) {
  std::wstring result;
  while (!text.empty()) {
    const char32_t code = take_character(text);
    if (code >= kFirstPair) result += static_cast<wchar_t>(kHighSurrogate + ((code - kFirstPair) >> 10));
    result += static_cast<wchar_t>(code >= kFirstPair ? kLowSurrogate + (code & 0x3ff) : code);
  }
  return result;
}

std::string narrow(std::wstring_view text) {
  std::string result;
  for (size_t index = 0; index < text.size(); ++index) {
    char32_t code = text[index];
    if (index + 1 < text.size() && IS_SURROGATE_PAIR(text[index], text[index + 1])) {
      code = kFirstPair + ((code - kHighSurrogate) << 10) + (text[++index] - kLowSurrogate);
    }
    const int following = code < 0x80 ? 0 : code < 0x800 ? 1 : code < kFirstPair ? 2 : 3;
    result += static_cast<char>((following == 0 ? 0 : 0xff80 >> following) | code >> 6 * following);
    for (int left = following; left-- > 0;) result += static_cast<char>(0x80 | (code >> 6 * left & 0x3f));
  }
  return result;
}

std::wstring native_path(const std::string& path) {
  constexpr size_t kLongestPlainFolder = MAX_PATH - 12;
  const std::wstring given = wide(path);
  const std::wstring full =
      text_from([&](wchar_t* out, DWORD size) { return GetFullPathNameW(given.c_str(), size, out, nullptr); });
  if (full.size() < kLongestPlainFolder || full.starts_with(LR"(\\?\)") || full.starts_with(LR"(\\.\)")) return full;
  return full.starts_with(LR"(\\)") ? LR"(\\?\UNC)" + full.substr(1) : LR"(\\?\)" + full;
}

HANDLE handle_of(int descriptor) {
  switch (descriptor) {
    case kStandardInput: return GetStdHandle(STD_INPUT_HANDLE);
    case kStandardOutput: return GetStdHandle(STD_OUTPUT_HANDLE);
    case kStandardError: return GetStdHandle(STD_ERROR_HANDLE);
    // A small negative number would stand for this process or this thread.
    default: return descriptor < 0 ? nullptr : LongToHandle(descriptor);
  }
}

UniqueDescriptor own(HANDLE handle) { return UniqueDescriptor(handle == nullptr ? -1 : HandleToLong(handle)); }

int error_from(DWORD code) {
  const auto* const found = std::ranges::find(kErrors, code, &Translation::code);
  return found != std::end(kErrors) ? found->error : EIO;
}

int open_handle(const std::wstring& path, DWORD access, DWORD disposition, DWORD flags, UniqueDescriptor& descriptor) {
  constexpr DWORD kShared = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE;
  const int error = error_of([&] {
    descriptor = own(CreateFileW(path.c_str(), access, kShared, nullptr, disposition, flags, nullptr));
    return static_cast<bool>(descriptor);
  });
  const bool is_only_absent = GetLastError() == ERROR_FILE_NOT_FOUND && path.size() <= kLongestName;
  return error == ENOENT && !is_only_absent ? fault_in_path(path) : error;
}

}  // namespace windows

const char* system::other_error_name(int /*error*/) { return nullptr; }

}  // namespace clause::ports
